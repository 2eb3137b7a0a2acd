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
                new ScanBudgets(ticker, ScanBudgets.MAX_BYTES),
                new LoadPool(() -> policy.get().maxInFlight()),
                new SpoolSpace(
                        settings.stateDir().resolve("spool"), settings.limits().maxSpoolBytes()),
                new RecompileTraps(ticker),
                incidents,
                metrics,
                ticker);
        metrics.gauge(Metric.PARTITIONS_IN_FLIGHT, services.pool()::used);
        metrics.gauge(Metric.CALLS_WAITING, services.pool()::waiting);
        metrics.gauge(Metric.BUDGET_BYTES, services.budgets()::bytes);
        metrics.gauge(Metric.SPOOL_BYTES, services.spools()::used);
        metrics.counter(Metric.PARTITIONS_SERVED);
        metrics.declareTimers(Metric.PROBE_SECONDS, Prober.Result.values());
    }

    @Override
    public List<Interceptor> open(Connection connection) {
        RetryWatch retries = new RetryWatch(services.ticker());
        return List.of(
                new ListingInterceptor(services, connection, retries),
                new WriteInterceptor(services, connection),
                new RecompileInterceptor(
                        services.traps(), connection, retries, services.ticker().read()));
    }
}
