package io.hmsguard.cache;

import io.hmsguard.metastore.HiveTable;
import java.util.stream.Stream;

/** What a table's kind means for the caching of its replies. */
enum TableTraits {
    PLAIN,
    /** Its replies can change without an event, as by a transaction, grant or rebuild, or must never be stale. */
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
        // An Iceberg writer reads the table and then replaces it, often on another connection than the one that has the
        // lock. One event that is late or missing would make it overwrite another's commit.
        return table.parameter("metadata_location").isPresent() ? UNCACHED : PLAIN;
    }
}
