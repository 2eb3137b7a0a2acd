package io.hmsguard.cli;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.testing.Schemas;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/** A database of one test class's own in a shared metastore, with its files in a folder. Closing drops it. */
final class OwnDatabase implements AutoCloseable {
    final String name;
    final int port;
    private final Path folder;
    private final Client client;

    OwnDatabase(Metastore metastore, String name, Path parent) throws IOException, TException {
        this.name = name;
        this.port = metastore.port();
        this.folder = Files.createDirectory(parent.resolve(name));
        this.client = Client.connect(port);
        Database database = new Database();
        database.setName(name);
        database.setLocationUri("file:" + folder);
        client.api().create_database(database);
    }

    ThriftHiveMetastore.Client api() {
        return client.api();
    }

    /** From texts like "id bigint". */
    static List<FieldSchema> columns(String... definitions) {
        return Arrays.stream(definitions)
                .map(definition -> definition.split(" ", 2))
                .map(words -> new FieldSchema(words[0], words[1], null))
                .toList();
    }

    static List<FieldSchema> manyColumns(int count) {
        return columns(IntStream.range(0, count).mapToObj(i -> "c" + i + " int").toArray(String[]::new));
    }

    /** Not stored yet: external Avro, with the one column {@code id} and no schema. */
    Table draft(String table, String... keys) {
        Table draft = HourlyTable.draft(name, table, "file:" + folder.resolve(table), "");
        draft.setPartitionKeys(columns(keys));
        return draft;
    }

    Table parquet(String table, String... keys) {
        Table draft = draft(table, keys);
        draft.getSd().getSerdeInfo().setSerializationLib("org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe");
        draft.getSd().setInputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat");
        return draft;
    }

    Table withSchema(String table, String schema, String... keys) throws IOException {
        Table draft = draft(table, keys);
        draft.putToParameters(Schemas.URL_KEY, schemaFile(table + ".avsc", schema));
        return draft;
    }

    String schemaFile(String path, String schema) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        return "file:" + Files.writeString(folder.resolve(path), schema);
    }

    /** Not stored yet. The metastore gives it the usual location. */
    static Partition partition(Table table, String... values) {
        StorageDescriptor storage = table.getSd().deepCopy();
        storage.unsetLocation();
        return new Partition(List.of(values), table.getDbName(), table.getTableName(), 0, 0, storage, new HashMap<>());
    }

    void store(Table table, Partition... partitions) throws TException {
        api().create_table(table);
        if (partitions.length > 0) {
            api().add_partitions(List.of(partitions));
        }
    }

    /** A sparse one, which takes no space. */
    void file(String path, long bytes) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        try (RandomAccessFile file = new RandomAccessFile(folder.resolve(path).toFile(), "rw")) {
            file.setLength(bytes);
        }
    }

    String url(String path) {
        return "file:" + folder.resolve(path);
    }

    @Override
    public void close() throws IOException, TException {
        try (client) {
            for (String table : api().get_all_tables(name)) {
                api().drop_table(name, table, false);
            }
            api().drop_database(name, false, false);
        }
    }
}
