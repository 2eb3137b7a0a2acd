package io.hmsguard.cache;

import io.hmsguard.metastore.HiveTable;
import java.util.stream.Stream;

/** What a table's kind means for the caching of its replies. */
enum TableTraits {
    PLAIN,
    /**
     * An Iceberg commit reads the table and then replaces it, often on another connection than the one that has the lock.
     * A stale read there would lose a snapshot, so the log is checked for every read.
     */
    ALWAYS_CHECKED,
    /** Its replies depend on transactions, grants or rebuilds, none of which need log an event for it. */
    UNCACHED;

    private static final int TYPE = 12;

    static TableTraits of(HiveTable table) {
        if (Stream.of("transactional", "PARTITION_LEVEL_PRIVILEGE")
                        .anyMatch(key -> table.parameter(key)
                                .filter("true"::equalsIgnoreCase)
                                .isPresent())
                || table.struct()
                        .string(TYPE)
                        .filter("MATERIALIZED_VIEW"::equals)
                        .isPresent()) {
            return UNCACHED;
        }
        return table.parameter("metadata_location").isPresent() ? ALWAYS_CHECKED : PLAIN;
    }
}
