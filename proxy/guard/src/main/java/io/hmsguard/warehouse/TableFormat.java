package io.hmsguard.warehouse;

import io.hmsguard.metastore.HiveTable;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How far a table's data is the files in its folders. */
public enum TableFormat {
    /** The data is the files in the folders of the table or of its partitions. */
    PLAIN,
    /** The partitions are folders, but transactions decide which of their files count. */
    TRANSACTIONAL,
    /** A view, or a table whose data the metastore does not describe, such as Iceberg's, Delta's, Hudi's or Kudu's. */
    FOREIGN;

    private static final int TABLE_TYPE = 12;
    private static final int INPUT_FORMAT = 3;
    private static final Pattern OTHER_FORMAT =
            Pattern.compile("(?i)(^|\\.)(delta|iceberg|hudi|hoodie|paimon|kudu|jdbc)($|\\.)");

    public static TableFormat of(HiveTable table) {
        String provider = table.parameter("spark.sql.sources.provider").orElse("");
        boolean sparkFindsPartitions = !provider.isEmpty()
                && table.parameter("spark.sql.sources.schema.numPartCols").isPresent()
                && !table.parameter("spark.sql.partitionProvider").orElse("").equals("catalog");
        if (table.struct().string(TABLE_TYPE).orElse("").endsWith("_VIEW")
                || table.parameter("storage_handler").isPresent()
                || table.parameter("metadata_location").isPresent()
                || Stream.of(provider, table.parameter("table_type").orElse(""), inputFormatOf(table))
                        .anyMatch(OTHER_FORMAT.asPredicate())
                || sparkFindsPartitions) {
            return FOREIGN;
        }
        return Boolean.parseBoolean(table.parameter("transactional").orElse("")) ? TRANSACTIONAL : PLAIN;
    }

    public static String inputFormatOf(HiveTable table) {
        return table.storage().string(INPUT_FORMAT).orElse("");
    }
}
