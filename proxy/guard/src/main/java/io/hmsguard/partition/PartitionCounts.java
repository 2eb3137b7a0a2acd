package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.Connection;

/** Holds the cached partition counts, and creates the counters that probe for the missing ones. */
final class PartitionCounts {
    private final PartitionCountCache cache;
    private final ExpressionSizes expressions;
    private final Metrics metrics;
    private final Ticker ticker;

    PartitionCounts(Metrics metrics, Ticker ticker) {
        this.cache = new PartitionCountCache(ticker);
        this.expressions = new ExpressionSizes(ticker);
        this.metrics = metrics;
        this.ticker = ticker;
    }

    /** Creates the counter for one call. Pass false for {@code loadsPartitions} if the call lists only names. */
    PartitionCounter counterFor(
            Selection selection, boolean loadsPartitions, ProbeRunner probes, Connection connection) {
        return new PartitionCounter(selection, loadsPartitions, cache, expressions, connection.sessionKey(), probes);
    }

    ProbeRunner probesFor(Connection connection, PartitionLimits limits) {
        return new ProbeRunner(connection, limits.probeTimeout(), ticker, metrics);
    }

    ExpressionSizes expressions() {
        return expressions;
    }

    /** Widens the cached ranges by what the write may change, which is safe whether or not it succeeded. */
    void apply(WriteCall write) {
        for (WriteCall.CountChange change : write.countChanges()) {
            cache.apply(change);
            expressions.apply(change);
        }
        write.droppedDatabase().ifPresent(database -> {
            cache.forget(database);
            expressions.forget(database);
        });
    }
}
