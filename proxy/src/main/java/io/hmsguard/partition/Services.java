package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.config.Policy;
import io.hmsguard.incident.Incidents;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.Connection;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;

/** What the partition guard's interceptors share across connections. */
record Services(
        Supplier<Policy> policy,
        Set<String> catalogUsers,
        TableSizes sizes,
        ExpressionSizes expressions,
        ScanBudgets budgets,
        LoadPool pool,
        LoadPool uncountedPool,
        SpoolSpace spools,
        Recompiles recompiles,
        Incidents incidents,
        Metrics metrics,
        Ticker ticker) {

    Policy.Ruling rulingFor(TableName table, Connection connection) {
        return policy.get().rulingFor(table, connection.caller(), catalogUsers);
    }

    Counter counter(Selection selection, boolean loadsPartitions, Duration timeout, Connection connection) {
        return new Counter(
                selection, loadsPartitions, sizes, expressions, connection.viewpoint(), prober(timeout, connection));
    }

    Prober prober(Duration timeout, Connection connection) {
        return new Prober(connection.metastore(), timeout, ticker, metrics);
    }
}
