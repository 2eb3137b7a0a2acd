package io.hmsguard.metastore;

import java.util.Set;

/** The rest of the table of calls: methods that are neither listings nor writes that change a table's size. */
public final class OtherMethods {
    /** The metastore never answers these, whatever message type the client gives them. */
    public static final Set<String> ONE_WAY = Set.of("shutdown", "reinitialize");

    /** Methods about partitions that pass unguarded, each for the reason above it. */
    public static final Set<String> UNGUARDED = Set.of(
            // One partition, or none.
            "get_partition",
            "get_partition_req",
            "get_partition_by_name",
            "get_partition_with_auth",
            "get_partition_column_statistics",
            "alter_partition",
            "alter_partition_with_environment_context",
            "update_partition_column_statistics",
            "delete_partition_column_statistics",
            "markPartitionForEvent",
            "isPartitionMarkedForEvent",
            "partition_name_has_valid_characters",
            "partition_name_to_spec",
            "partition_name_to_vals",
            // Writes no larger than their own request.
            "alter_partitions",
            "alter_partitions_req",
            "alter_partitions_with_environment_context",
            "update_partition_column_statistics_req",
            "add_dynamic_partitions",
            // A count, made in the database.
            "get_num_partitions_by_filter");

    private OtherMethods() {}
}
