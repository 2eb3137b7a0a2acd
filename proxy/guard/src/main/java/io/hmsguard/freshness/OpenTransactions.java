package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The tables that Hive's open transactions write. They are stored, since the commit may pass through another guard. */
final class OpenTransactions {
    /** A transaction's intent to write to a table. */
    record TableWrite(long transaction, TableName table) {}

    private static final String PREFIX = "transaction";

    /** A transaction older than this was aborted or timed out. */
    private static final Duration KEPT_FOR = Duration.ofDays(7);

    private OpenTransactions() {}

    static void add(Handle handle, Collection<TableWrite> writes, Instant now) {
        if (!writes.isEmpty()) {
            new Checkpoints(PREFIX).removeUpTo(handle, now.minus(KEPT_FOR).toEpochMilli());
        }
        writes.forEach(
                write -> marksOf(write.transaction()).set(handle, write.table().toString(), now.toEpochMilli()));
    }

    static List<TableName> tablesOf(Handle handle, long transaction) {
        return marksOf(transaction).read(handle).keySet().stream()
                .map(TableName::fromText)
                .toList();
    }

    static void remove(Handle handle, long transaction, TableName table) {
        marksOf(transaction).remove(handle, table.toString());
    }

    private static Checkpoints marksOf(long transaction) {
        return new Checkpoints(PREFIX + " " + transaction);
    }
}
