package io.hmsguard.metastore;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What has become stale for anyone who caches a table.
 *
 * @param partition its values, for the kinds that are about one; else empty
 * @param keys the key of each value, if the partition was given by name; empty if the values are in the table's order
 */
public record Effect(TableName table, Kind kind, List<String> partition, List<String> keys) {
    /** These names are stored, so they must not change. */
    public enum Kind {
        /** The table was created, dropped or renamed, or became another kind of table. */
        EXISTENCE,
        /** The table's definition, schema, files or set of partitions changed. */
        TABLE,
        /** The table changed, and so did the definitions of its existing partitions. */
        TABLE_AND_PARTITIONS,
        /** Some of the table's partitions were dropped. */
        DROPS,
        /** One partition is new, or its files have changed. */
        FILES,
        /** One partition was altered or renamed. */
        PARTITION,
        /** One partition was dropped. */
        DROP;

        public boolean isAboutOnePartition() {
            return this == FILES || this == PARTITION || this == DROP;
        }

        public boolean altersKnownPartitions() {
            return this == PARTITION || this == TABLE_AND_PARTITIONS;
        }

        public boolean isDrop() {
            return this == DROP || this == DROPS;
        }
    }

    public static Effect on(TableName table, Kind kind) {
        return new Effect(table, kind, List.of(), List.of());
    }

    /** Returns an effect on the whole table if there are no partition values. */
    public static Effect on(TableName table, Kind kind, List<String> partition) {
        Effect effect = new Effect(table, kind, partition, List.of());
        return partition.isEmpty() ? effect.widened() : effect;
    }

    /** Keeps the name's keys, since the metastore takes them in any order. An ambiguous name affects the whole table. */
    public static Effect onNamed(TableName table, Kind kind, String partitionName) {
        List<String> keys = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (String pair : partitionName.split("/", -1)) {
            String[] parts = pair.split("=", -1);
            String key = PartitionNames.unescape(parts[0]).toLowerCase(Locale.ROOT);
            if (parts.length == 2 && !key.isEmpty() && !keys.contains(key)) {
                keys.add(key);
                values.add(PartitionNames.unescape(parts[1]));
            } else if (!pair.isEmpty()) {
                return on(table, kind).widened();
            }
        }
        return keys.isEmpty() ? on(table, kind).widened() : new Effect(table, kind, values, keys);
    }

    /** Returns the partition's values in the order of the table's keys, or none if a key has no value. */
    public List<String> valuesFor(List<Column> tableKeys) {
        if (keys.isEmpty()) {
            return partition.size() == tableKeys.size() ? partition : List.of();
        }
        List<Integer> places = tableKeys.stream()
                .map(key -> keys.indexOf(key.name().toLowerCase(Locale.ROOT)))
                .toList();
        return places.contains(-1)
                ? List.of()
                : places.stream().map(partition::get).toList();
    }

    /** Returns the effect on the whole table that includes this one. */
    public Effect widened() {
        return on(
                table,
                switch (kind) {
                    case FILES -> Kind.TABLE;
                    case PARTITION -> Kind.TABLE_AND_PARTITIONS;
                    case DROP -> Kind.DROPS;
                    default -> kind;
                });
    }
}
