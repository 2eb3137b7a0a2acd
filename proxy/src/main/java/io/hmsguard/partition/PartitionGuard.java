package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.config.Policy;
import io.hmsguard.config.Settings;
import io.hmsguard.incident.Incidents;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Interceptor;
import java.util.List;
import java.util.function.Supplier;

/** The feature that limits, budgets and paces partition listings. */
public final class PartitionGuard implements Interceptor.Factory {
    private final Services services;

    public PartitionGuard(
            Settings settings, Supplier<Policy> policy, Incidents incidents, Metrics metrics, Ticker ticker) {
        this.services = new Services(
                policy,
                settings.catalogUsers(),
                new TableSizes(ticker),
                new ExpressionSizes(ticker),
                new ScanBudgets(ticker, ScanBudgets.MAX_BYTES),
                new LoadPool(() -> policy.get().maxInFlight()),
                new LoadPool(() -> 1), // calls that cannot be counted run one at a time
                new SpoolSpace(
                        settings.stateDir().resolve("spool"), settings.limits().maxSpoolBytes()),
                new Recompiles(ticker),
                incidents,
                metrics,
                ticker);
        metrics.gauge(Metric.PARTITIONS_IN_FLIGHT, services.pool()::used);
        metrics.gauge(
                Metric.CALLS_WAITING,
                () -> services.pool().waiting() + services.uncountedPool().waiting());
        metrics.gauge(Metric.BUDGET_BYTES, services.budgets()::bytes);
        metrics.gauge(Metric.SPOOL_BYTES, services.spools()::used);
        metrics.counter(Metric.PARTITIONS_SERVED);
        metrics.declareTimers(Metric.PROBE_SECONDS, Prober.Result.values());
    }

    @Override
    public List<Interceptor> open(Connection connection) {
        ClientState client = new ClientState(
                new RetryWatch(services.ticker(), services.recompiles()),
                new RecentWrites(services.ticker()),
                new ConnectionQueries(services.budgets(), connection.id()),
                new InvalidCalls());
        return List.of(
                new ListingInterceptor(services, connection, client),
                new WriteInterceptor(services, connection, client.invalidCalls()),
                new StatementInterceptor(connection, client));
    }
}
