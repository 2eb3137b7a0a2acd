package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import io.hmsguard.relay.Connection;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gets a refusal in front of Hive 4's user. Hive halves a refused batch five times and throws the errors away. Then it
 * sends {@code flushCache}, compiles the query again, and does show an error from the {@code get_table_req} that starts
 * that. So that one call is refused with the lost text: once, for that caller and table, within a moment, and only on
 * the same connection or on one that Hive opens for the purpose.
 *
 * <p>Hive compiles again only if its cost-based optimiser met the error, which for a bare {@code count(*)} it does
 * not. Then the text is lost, and nothing on the wire but its promptness tells a second try from the next query.
 */
final class RecompileTraps {
    private static final long LIFETIME_NANOS = Duration.ofSeconds(2).toNanos();

    private record Trap(RetryWatch.Refusal refusal, Caller caller, long connection, long setAt) {}

    private final Map<Long, Trap> byConnection = new ConcurrentHashMap<>();
    private final Ticker ticker;

    RecompileTraps(Ticker ticker) {
        this.ticker = ticker;
    }

    void set(Connection connection, RetryWatch.Refusal refusal) {
        byConnection.put(connection.id(), new Trap(refusal, connection.caller(), connection.id(), ticker.read()));
    }

    /** A further compile shows that the one before was not the second try. */
    void clear(Connection connection) {
        byConnection.remove(connection.id());
    }

    /** Cheap while there is none, which is nearly always. */
    boolean anySet() {
        if (byConnection.isEmpty()) {
            return false;
        }
        long now = ticker.read();
        byConnection.values().removeIf(trap -> now - trap.setAt > LIFETIME_NANOS);
        return !byConnection.isEmpty();
    }

    /** Returns the text to refuse the table with. */
    Optional<String> spring(Connection connection, long openedAt, TableName table) {
        return byConnection.values().stream()
                .filter(trap -> trap.refusal.table().equals(table) && trap.caller.equals(connection.caller()))
                .filter(trap -> trap.connection == connection.id() || openedAt - trap.setAt >= 0)
                .min(Comparator.comparing(trap -> trap.connection != connection.id()))
                .filter(trap -> byConnection.remove(trap.connection, trap))
                .map(trap -> trap.refusal.text());
    }
}
