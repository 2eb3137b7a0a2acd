package io.hmsguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.testing.Metastores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A folder of data and a dataset file for it. Its database is gone again after each test. */
abstract class WithDataset {
    static final String DB = "declared";
    static final String TABLE = "purchases";
    static final String BY_DAY = "format: orc; columns: id bigint; partition-by: [day string]";

    @TempDir
    Path folder;

    Path data;
    int port;
    ThriftHiveMetastore.Client api;

    private Client client;

    Metastore metastore() {
        return Metastores.hive4();
    }

    @BeforeEach
    void connect() throws Exception {
        data = Files.createDirectory(folder.resolve("data"));
        port = metastore().port();
        client = Client.connect(port);
        api = client.api();
    }

    @AfterEach
    void dropDatabase() throws Exception {
        try (Client closed = client) {
            if (api.get_all_databases().contains(DB)) {
                for (String table : api.get_all_tables(DB)) {
                    api.drop_table(DB, table, false);
                }
                api.drop_database(DB, true, false);
            }
        }
    }

    /** The further keys are separated by semicolons. */
    Path declare(String table, Object location, String keys) throws IOException {
        return Files.writeString(
                folder.resolve(table + ".yaml"),
                "table: %s.%s\nlocation: %s\n%s\n".formatted(DB, table, location, keys.replace("; ", "\n")));
    }

    Invocation run(String command, Path file, Object... flags) {
        return Invocation.of(Stream.concat(
                        Stream.of("dataset", command, "--metastore", Loopback.uri(port), file), Arrays.stream(flags))
                .toArray());
    }

    Invocation run(String command, String keys, Object... flags) throws IOException {
        return run(command, declare(TABLE, "file:" + data, keys), flags);
    }

    Invocation apply(String keys, Object... flags) throws IOException {
        return succeeded(run("apply", keys, flags));
    }

    static Invocation succeeded(Invocation run) {
        assertThat(run.status()).as(run.toString()).isZero();
        return run;
    }

    static void assertRefused(Invocation run, String... words) {
        assertThat(run.status()).as(run.toString()).isOne();
        assertThat(run.out()).contains(words);
    }

    void writeFiles(String... paths) throws IOException {
        for (String path : paths) {
            Files.createDirectories(data.resolve(path).getParent());
            Files.writeString(data.resolve(path), path);
        }
    }

    List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(data)) {
            return all.filter(Files::isRegularFile)
                    .map(file -> data.relativize(file).toString())
                    .sorted()
                    .toList();
        }
    }

    Table stored() throws TException {
        return api.get_table_req(new GetTableRequest(DB, TABLE)).getTable();
    }

    void alter(Consumer<Table> change) throws TException {
        Table table = stored();
        change.accept(table);
        api.alter_table(DB, TABLE, table);
    }

    List<String> columns() throws TException {
        return stored().getSd().getCols().stream()
                .map(column -> column.getName() + " " + column.getType())
                .toList();
    }

    List<String> partitions() throws TException {
        return api.get_partition_names(DB, TABLE, Metastores.ALL);
    }
}
