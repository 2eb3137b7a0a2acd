package io.hmsguard.freshness;

import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.SchemaSource;
import java.util.Locale;

/** The ways in which Impala reads a table's definition differently from Hive. */
final class ImpalaView {
    private ImpalaView() {}

    /** Returns the table with the schema that Impala reads, which prefers the SerDe's properties. */
    static HiveTable withItsSchema(HiveTable table) {
        return SchemaSource.in(table::serdeParameter).isPresent()
                ? new HiveTable(table.struct().without(HiveTable.PARAMETERS))
                : table;
    }

    /** Returns the kind that Impala gives the table on loading and keeps until INVALIDATE; it is empty for files. */
    static String kindOf(HiveTable table) {
        String handler = table.parameter("storage_handler").orElse("").toLowerCase(Locale.ROOT);
        boolean iceberg = handler.contains("iceberg")
                || table.parameter("table_type")
                        .filter("iceberg"::equalsIgnoreCase)
                        .isPresent();
        return iceberg ? "iceberg" : handler;
    }
}
