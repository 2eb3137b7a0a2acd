package io.hmsguard.metastore;

import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A table as it is stored, and as it is to be altered without a cascade. To prune the statistics of changed columns, the
 * metastore loads all the partitions and rewrites them in one transaction: Hive 3 for any change, even of a comment, and
 * Hive 4 for any but new columns at the end.
 */
public record ColumnChange(TableRef table, HiveTable stored, HiveTable altered) {
    private static final int MAX_REWRITTEN = 10_000;

    public boolean loadsPartitions(MetastoreClient metastore) throws IOException {
        List<Value> before = stored.encodedColumns();
        List<Value> after = altered.encodedColumns();
        if (stored.keys().isEmpty() || before.equals(after)) {
            return false;
        }
        boolean appends =
                after.size() > before.size() && after.subList(0, before.size()).equals(before);
        return metastore.isHive3OrLater() && !(appends && metastore.isHive4OrLater(table));
    }

    /** Returns why the guard's commands must not make this change, or empty if they may. */
    public Optional<String> objection(MetastoreClient metastore) throws IOException {
        long rewritten = loadsPartitions(metastore) ? metastore.countByFilter(table, "") : 0;
        return rewritten > MAX_REWRITTEN
                ? Optional.of(String.format(
                        Locale.ROOT, "the metastore would load and rewrite all %,d partitions at once", rewritten))
                : Optional.empty();
    }
}
