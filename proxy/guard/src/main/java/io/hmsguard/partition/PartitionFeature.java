package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.settings.Settings;
import java.util.List;
import java.util.function.Supplier;

/** The feature that limits, budgets and paces partition listings. */
public final class PartitionFeature implements CallFilter.Factory {
    private final Services services;

    public PartitionFeature(
            Settings settings, Supplier<Policy> policy, IncidentTracker incidents, Metrics metrics, Ticker ticker) {
        this.services = new Services(
                policy,
                settings.catalogUsers(),
                new PartitionCountCache(ticker),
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
        metrics.declareTimers(Metric.PROBE_SECONDS, ProbeRunner.Result.values());
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        ClientState client = new ClientState(
                new RetryDetector(services.ticker(), services.recompiles()),
                new RecentWrites(services.ticker()),
                new ConnectionQueries(services.budgets(), connection.id()),
                new InvalidCalls());
        return List.of(
                new ListingInterceptor(services, connection, client),
                new WriteInterceptor(services, connection, client.invalidCalls()),
                new StatementInterceptor(connection, client));
    }
}
