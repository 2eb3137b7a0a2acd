package io.hmsguard.doctor;

import io.hmsguard.metastore.HiveTable;

/** How far a table's folders follow Hive's plain rules. */
enum Format {
    /** Its data is the files that lie directly in each partition's folder. */
    PLAIN,
    /** Its partitions are folders, but what is in them is arranged by a scheme of its own. */
    OWN_FILES,
    /** A view, or a table whose data the metastore does not describe, such as Iceberg's, Delta's or Kudu's. */
    FOREIGN;

    private static final int TABLE_TYPE = 12;
    private static final int INPUT_FORMAT = 3;
    private static final int STORED_AS_SUBFOLDERS = 12;

    static Format of(HiveTable table) {
        String input = table.storage().string(INPUT_FORMAT).orElse("");
        String provider = table.parameter("spark.sql.sources.provider").orElse("");
        boolean sparkFindsPartitions = !provider.isEmpty()
                && table.parameter("spark.sql.sources.schema.numPartCols").isPresent()
                && !table.parameter("spark.sql.partitionProvider").orElse("").equals("catalog");
        if (table.struct().string(TABLE_TYPE).orElse("").equals("VIRTUAL_VIEW")
                || table.parameter("storage_handler").isPresent()
                || table.parameter("table_type").orElse("").matches("(?i)iceberg|delta|paimon")
                || provider.matches("(?i).*(delta|iceberg|hudi|jdbc).*")
                || input.matches("(?i).*(hoodie|hudi).*")
                || sparkFindsPartitions) {
            return FOREIGN;
        }
        boolean ownFiles = Boolean.parseBoolean(table.parameter("transactional").orElse(""))
                || table.storage().isTrue(STORED_AS_SUBFOLDERS)
                || input.contains("Symlink");
        return ownFiles ? OWN_FILES : PLAIN;
    }
}
