package io.hmsguard.freshness;

import com.google.common.collect.Comparators;
import com.google.common.hash.Hashing;
import io.hmsguard.freshness.WatchedTableRows.WatchedTableRow;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.SchemaSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * A table's definition that may differ from the stored one, and what that means for Impala and for its folders.
 *
 * @param since when the guard would last have found the table
 * @param knownWrite whether the table was just written through a guard, which has already queued its refresh
 */
record TableDefinitionChange(
        RefreshQueue queue, TableName name, WatchedTableDefinition definition, Instant since, boolean knownWrite) {
    /** After a longer time without a rule, files that came meanwhile are old: retention may have dropped them. */
    private static final Duration RESUMED_WITHIN = Duration.ofDays(1);

    /**
     * Returns the end of a table's shape, which is empty for a table of files whose schema Hive and Impala agree on.
     */
    static String impalaSuffix(HiveTable table) {
        Optional<SchemaSource> schema = SchemaSource.of(ImpalaView.withItsSchema(table));
        String kind = ImpalaView.kindOf(table);
        return (schema.equals(SchemaSource.of(table))
                        ? ""
                        : "+" + Hashing.murmur3_128().hashUnencodedChars(schema.toString()))
                + (kind.isEmpty() ? "" : " " + kind);
    }

    private static String kindIn(String shape) {
        return shape.replaceFirst("^\\S*", "");
    }

    WatchedTableRow store(Handle handle) {
        WatchedTableRow before = WatchedTableRows.find(handle, name).orElse(null);
        Instant created = Instant.ofEpochSecond(definition.table().createTime());
        boolean sameTable = before != null && before.identity().equals(definition.identity());
        if (before == null && created.isAfter(since)) {
            tellImpala(handle, Effect.Kind.EXISTENCE);
        } else if (before != null && !kindIn(before.shape()).equals(kindIn(definition.shape()))) {
            // This applies after a known write too, since the REFRESH that an ALTER causes is not enough.
            queue.add(handle, Effect.on(name, Effect.Kind.EXISTENCE), RefreshCause.METASTORE);
        } else if (before != null && !before.identity().startsWith(created.getEpochSecond() + " ")) {
            tellImpala(handle, Effect.Kind.EXISTENCE);
        } else if (before != null && !(sameTable && before.shape().equals(definition.shape()))) {
            tellImpala(handle, Effect.Kind.TABLE_AND_PARTITIONS);
        }
        if (before == null || !sameTable || wasLongUnwatched(before)) {
            return WatchedTableRows.begin(handle, name, definition, Comparators.max(since, created));
        }
        WatchedTableRows.setShape(handle, name, definition.shape());
        return before;
    }

    private void tellImpala(Handle handle, Effect.Kind kind) {
        if (!knownWrite) {
            queue.add(handle, Effect.on(name, kind), RefreshCause.METASTORE);
        }
    }

    /** A guard that was merely down has an old listing too, and does catch up. */
    private boolean wasLongUnwatched(WatchedTableRow before) {
        long lastWatched = Math.max(before.sweptAt(), before.since().toEpochMilli());
        return !knownWrite && since.toEpochMilli() - lastWatched > RESUMED_WITHIN.toMillis();
    }
}
