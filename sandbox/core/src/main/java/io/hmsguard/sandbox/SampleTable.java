package io.hmsguard.sandbox;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * An external Avro table partitioned by desk and day. Partitions are numbered a day at a time, as they arrive in life,
 * so that the order of their ids is not the order of their names.
 */
public record SampleTable(String database, String name, int desks, int days, int columns) {
    static final String INPUT_FORMAT = "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat";
    static final String OUTPUT_FORMAT = "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat";
    static final String SERDE = "org.apache.hadoop.hive.serde2.avro.AvroSerDe";
    private static final LocalDate FIRST_DAY = LocalDate.of(2020, 1, 1);

    /** A table of 30 columns in the database {@code risk}. */
    public static SampleTable of(String name, int desks, int days) {
        return new SampleTable("risk", name, desks, days, 30);
    }

    public static String desk(int number) {
        return String.format(Locale.ROOT, "desk%03d", number);
    }

    public static String day(int number) {
        return FIRST_DAY.plusDays(number).toString();
    }

    public int partitions() {
        return desks * days;
    }

    public List<String> values(int partition) {
        return List.of(desk(partition % desks), day(partition / desks));
    }

    public static String partitionName(List<String> values) {
        return "desk=" + values.get(0) + "/day=" + values.get(1);
    }

    /** All partition names, in the metastore's order. */
    public List<String> partitionNames() {
        return IntStream.range(0, partitions())
                .mapToObj(i -> partitionName(values(i)))
                .sorted()
                .toList();
    }

    public List<FieldSchema> fields() {
        List<String> types = List.of("string", "double", "bigint");
        return IntStream.range(0, columns)
                .mapToObj(i -> new FieldSchema("field_" + (i + 1), types.get(i % types.size()), null))
                .toList();
    }

    String databaseLocation(Path warehouse) {
        return "file:" + warehouse.resolve(database + ".db");
    }

    public String location(Path warehouse) {
        return databaseLocation(warehouse) + "/" + name;
    }

    public Table toTable(Path warehouse) {
        Table table = new Table();
        table.setDbName(database);
        table.setTableName(name);
        table.setOwner("sandbox");
        table.setTableType("EXTERNAL_TABLE");
        table.setParameters(new HashMap<>(Map.of("EXTERNAL", "TRUE")));
        table.setPartitionKeys(
                List.of(new FieldSchema("desk", "string", null), new FieldSchema("day", "string", null)));
        table.setSd(storage(location(warehouse)));
        return table;
    }

    public Partition toPartition(List<String> values, Path warehouse) {
        StorageDescriptor storage = storage(location(warehouse) + "/" + partitionName(values));
        return new Partition(values, database, name, 0, 0, storage, new HashMap<>());
    }

    private StorageDescriptor storage(String location) {
        SerDeInfo serde = new SerDeInfo(null, SERDE, new HashMap<>(Map.of("serialization.format", "1")));
        return new StorageDescriptor(
                new ArrayList<>(fields()),
                location,
                INPUT_FORMAT,
                OUTPUT_FORMAT,
                false,
                -1,
                serde,
                List.of(),
                List.of(),
                Map.of());
    }
}
