package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.Connection;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;

/** What the partition guard's interceptors share across connections. */
record Services(
        Supplier<Policy> policy,
        Set<String> catalogUsers,
        PartitionCountCache sizes,
        ExpressionSizes expressions,
        ScanBudgets budgets,
        LoadPool pool,
        LoadPool uncountedPool,
        SpoolSpace spools,
        Recompiles recompiles,
        IncidentTracker incidents,
        Metrics metrics,
        Ticker ticker) {

    Policy.Ruling rulingFor(TableName table, Connection connection) {
        return policy.get().rulingFor(table, connection.caller(), catalogUsers);
    }

    PartitionCounter counter(Selection selection, boolean loadsPartitions, Duration timeout, Connection connection) {
        return new PartitionCounter(
                selection, loadsPartitions, sizes, expressions, connection.viewpoint(), prober(timeout, connection));
    }

    ProbeRunner prober(Duration timeout, Connection connection) {
        return new ProbeRunner(connection.metastore(), timeout, ticker, metrics);
    }
}
