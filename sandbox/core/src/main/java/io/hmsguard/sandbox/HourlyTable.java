package io.hmsguard.sandbox;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;

/** The table that the shipped Flume configuration writes to: external Avro, by day and hour. */
public final class HourlyTable {
    private HourlyTable() {}

    /** Not stored yet. It has the one column {@code id}, and no schema URL if that is empty. */
    public static Table draft(String database, String name, String location, String schemaUrl) {
        Table table = new SampleTable(database, name, 1, 1, 1).toTable(Path.of("/"));
        table.getSd().setLocation(location);
        table.getSd().setCols(new ArrayList<>(List.of(new FieldSchema("id", "bigint", null))));
        table.setPartitionKeys(
                List.of(new FieldSchema("day", "string", null), new FieldSchema("hour", "string", null)));
        if (!schemaUrl.isEmpty()) {
            table.putToParameters("avro.schema.url", schemaUrl);
        }
        return table;
    }
}
