package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Follows one connection's statements, to tell when a listing may be the end of one that has already committed. Spark
 * lists a whole table after a write, to update its statistics. A refusal would then fail a statement that has happened,
 * and a retry would repeat its rows.
 */
final class StatementFilter implements CallFilter {
    static final Duration AFTER_A_WRITE = Duration.ofMinutes(1);

    /** An insert into an existing partition writes only files. Spark's lookup before the job is the only sign of it. */
    private static final Duration AFTER_A_LOOKUP = Duration.ofHours(12);

    private record OpenWrite(long endsAt, boolean wasListed) {}

    private final Connection connection;
    private final RetryDetector retries;
    private final Ticker ticker;
    private final Map<TableName, OpenWrite> writes = new HashMap<>();
    /** Of the engines, only Spark still reads tables by {@code get_table}. */
    private boolean isSpark;

    StatementFilter(Connection connection, RetryDetector retries, Ticker ticker) {
        this.connection = connection;
        this.retries = retries;
        this.ticker = ticker;
    }

    /** Hive begins each statement with {@code flushCache}. */
    @Override
    public boolean wants(HiveMethod method) {
        return method.changesTables()
                || (method.is("get_table") && !isSpark)
                || (method.is("flushCache") && (retries.hasRefusal() || !writes.isEmpty()));
    }

    @Override
    public Reply onCall(Call call, Next next) {
        if (call.method().is("get_table")) {
            isSpark = true;
        } else if (call.method().is("flushCache")) {
            writes.clear();
            retries.compiles(connection.caller());
        }
        Reply reply = next.send(call);
        if (call instanceof WriteCall write && reply.outcome() == Outcome.SUCCESS) {
            write.effects().forEach(effect -> open(effect.table(), AFTER_A_WRITE));
        }
        return reply;
    }

    /** Returns whether the listing may follow a commit. Every listing must pass here, since it may start or end a write. */
    boolean mayFollowACommit(ListingCall listing) {
        TableName table = listing.tableName();
        OpenWrite write = writes.get(table);
        boolean isOpen = write != null && ticker.read() - write.endsAt < 0;
        Selector selector = listing.selector();
        if (isSpark && selector instanceof Selector.Spec && listing.unit() == ListingUnit.PARTITIONS) {
            open(table, AFTER_A_LOOKUP);
        } else if (isOpen && selector instanceof Selector.All && listing.unit() == ListingUnit.PARTITIONS) {
            // Spark lists a table that it has cached twice, so the first listing does not end the statement.
            writes.computeIfPresent(
                    table,
                    (same, open) ->
                            open.wasListed ? open : new OpenWrite(ticker.read() + AFTER_A_WRITE.toNanos(), true));
        } else if (selector instanceof Selector.Filter || selector instanceof Selector.Expression) {
            // A filter after the whole listing starts a new query. An earlier one may come from another thread.
            writes.computeIfPresent(table, (same, open) -> open.wasListed ? null : open);
            return false;
        }
        return isOpen;
    }

    private void open(TableName table, Duration time) {
        long now = ticker.read();
        writes.values().removeIf(write -> now - write.endsAt >= 0);
        writes.put(table, new OpenWrite(now + time.toNanos(), false));
    }
}
