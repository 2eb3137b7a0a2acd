package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.Connection;

/** All that the guard remembers of tables' sizes, and the counters that probe for the rest. */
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

    /** For one call. The flag is false for a call that lists names alone. */
    PartitionCounter counterFor(
            Selection selection, boolean loadsPartitions, ProbeRunner probes, Connection connection) {
        return new PartitionCounter(selection, loadsPartitions, cache, expressions, connection.viewpoint(), probes);
    }

    ProbeRunner probesFor(Connection connection, PartitionLimits limits) {
        return new ProbeRunner(connection.metastore(), limits.probeTimeout(), ticker, metrics);
    }

    ExpressionSizes expressions() {
        return expressions;
    }

    /** A write only widens what is known, so this is safe whatever its outcome. */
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
