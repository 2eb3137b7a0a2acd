package io.hmsguard.freshness;

import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.SchemaSource;
import java.util.Locale;

/** Where Impala reads a table's definition otherwise than Hive does. */
final class ImpalaView {
    private ImpalaView() {}

    /** A table in which Hive's rules find the schema that Impala reads. Impala prefers the SerDe's properties. */
    static HiveTable withItsSchema(HiveTable table) {
        return SchemaSource.in(table::serdeParameter).isPresent()
                ? new HiveTable(table.struct().without(HiveTable.PARAMETERS))
                : table;
    }

    /** Impala chooses this when it loads the table, and keeps it until INVALIDATE. It is empty for a table of files. */
    static String kindOf(HiveTable table) {
        String handler = table.parameter("storage_handler").orElse("").toLowerCase(Locale.ROOT);
        boolean iceberg = handler.contains("iceberg")
                || table.parameter("table_type")
                        .filter("iceberg"::equalsIgnoreCase)
                        .isPresent();
        return iceberg ? "iceberg" : handler;
    }
}
