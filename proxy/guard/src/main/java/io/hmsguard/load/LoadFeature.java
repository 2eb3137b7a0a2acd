package io.hmsguard.load;

import com.google.common.base.Ticker;
import gg.jte.Content;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.IncidentAdvice;
import io.hmsguard.feature.Templates;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.wire.SpoolSpace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The feature that keeps any caller from hurting the metastore or its other users. */
public final class LoadFeature implements Feature {
    private final Supplier<LoadPolicy> policy;
    private final LongSupplier maxInFlight;
    private final UpstreamScheduler scheduler;
    private final SpoolSpace spools;
    private final UserLimits users;
    private final KnownSizes sizes;
    private final LoadReporter reporter;
    private final Ticker ticker;

    public LoadFeature(
            Supplier<LoadPolicy> policy,
            LongSupplier maxInFlight,
            UpstreamScheduler scheduler,
            SpoolSpace spools,
            IncidentTracker incidents,
            Metrics metrics,
            Ticker ticker) {
        this.policy = policy;
        this.maxInFlight = maxInFlight;
        this.scheduler = scheduler;
        this.spools = spools;
        this.users = new UserLimits(ticker);
        this.sizes = new KnownSizes(ticker);
        this.reporter = new LoadReporter(incidents, scheduler, metrics);
        this.ticker = ticker;
        metrics.gauge(LoadMetrics.CALLS_RUNNING, scheduler::running);
        metrics.gauge(LoadMetrics.SEATS, scheduler::seats);
        metrics.gauge(LoadMetrics.CALLS_WAITING, scheduler::waiting);
        metrics.gauge(LoadMetrics.BYTES_IN_FLIGHT, scheduler::bytesInFlight);
        metrics.gauge(LoadMetrics.PARTITIONS_IN_FLIGHT, scheduler::partitionsInFlight);
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(new ThrottleFilter(connection, policy, users, scheduler, reporter, ticker));
    }

    /** Returns the part of this feature that must come after every other. */
    public Feature lastPart() {
        PartitionCosts partitions = new PartitionCosts(sizes, maxInFlight);
        TableCosts tables = new TableCosts(sizes);
        return new Feature() {
            @Override
            public List<CallFilter> open(Connection connection) {
                return List.of(new CostFilter(
                        connection,
                        policy,
                        sizes,
                        partitions,
                        tables,
                        new EventCosts(connection),
                        spools,
                        reporter,
                        ticker));
            }
        };
    }

    @Override
    public void scheduleTasks(BackgroundTasks tasks) {
        tasks.repeat("rates", Duration.ofMinutes(1), users::forgetQuietUsers);
    }

    @Override
    public Optional<Content> overviewPanel() {
        return Optional.of(Templates.fill(
                "load/figures",
                Map.of("scheduler", scheduler, "policy", policy.get(), "maxInFlight", maxInFlight.getAsLong())));
    }

    @Override
    public Optional<Content> policyPanel(
            Policy loaded, DashboardPeriod period, Map<String, TotalsTable.Totals> totalsByRule) {
        return Optional.of(Templates.fill(
                "load/rules",
                Map.of("policy", loaded.section(LoadPolicy.class), "period", period, "hits", totalsByRule)));
    }

    @Override
    public Optional<IncidentAdvice> adviceFor(IncidentDetails incident) {
        return LoadAdvice.of(incident);
    }
}
