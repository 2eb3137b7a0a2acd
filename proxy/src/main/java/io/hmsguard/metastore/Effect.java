package io.hmsguard.metastore;

import java.util.List;

/**
 * What has become stale for anyone who caches a table.
 *
 * @param partition its values, for the two kinds that are about one; else empty
 */
public record Effect(TableName table, Kind kind, List<String> partition) {
    /** These names are stored, so they must not change. */
    public enum Kind {
        /** The table was created, dropped or renamed. */
        EXISTENCE,
        /** Its definition or schema, its files, or which partitions it has. */
        TABLE,
        /** All that, and the definitions of partitions that it had before. */
        TABLE_AND_PARTITIONS,
        /** One partition is new, or its files have changed. */
        FILES,
        /** One partition was altered or dropped. */
        PARTITION;

        public boolean isAboutOnePartition() {
            return this == FILES || this == PARTITION;
        }

        public boolean altersKnownPartitions() {
            return this == PARTITION || this == TABLE_AND_PARTITIONS;
        }
    }

    public static Effect on(TableName table, Kind kind) {
        return new Effect(table, kind, List.of());
    }

    /** With no values, it is about the whole table. */
    public static Effect on(TableName table, Kind kind, List<String> partition) {
        Effect effect = new Effect(table, kind, partition);
        return partition.isEmpty() ? effect.widened() : effect;
    }

    /** The same change, without saying in which partition. */
    public Effect widened() {
        return on(table, kind == Kind.FILES ? Kind.TABLE : kind == Kind.PARTITION ? Kind.TABLE_AND_PARTITIONS : kind);
    }
}
