package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The tables that one connection's current statement has written. Spark can list a whole table after it has committed,
 * to update statistics. A refusal would then fail a statement that has happened, and a retry would repeat its rows.
 */
final class RecentWrites {
    static final Duration LIFETIME = Duration.ofMinutes(1);

    private final Map<TableName, Long> writtenAt = new HashMap<>();
    private final Ticker ticker;

    RecentWrites(Ticker ticker) {
        this.ticker = ticker;
    }

    void add(TableName table) {
        writtenAt.keySet().removeIf(earlier -> !contains(earlier));
        writtenAt.put(table, ticker.read());
    }

    boolean contains(TableName table) {
        Long at = writtenAt.get(table);
        return at != null && ticker.read() - at < LIFETIME.toNanos();
    }

    boolean isEmpty() {
        return writtenAt.isEmpty();
    }

    void remove(TableName table) {
        writtenAt.remove(table);
    }

    void clear() {
        writtenAt.clear();
    }
}
