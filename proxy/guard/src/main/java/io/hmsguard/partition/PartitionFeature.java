package io.hmsguard.partition;

import com.google.common.base.Ticker;
import gg.jte.Content;
import io.hmsguard.config.Caller;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.IncidentAdvice;
import io.hmsguard.feature.Templates;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.relay.UpstreamScheduler;
import io.hmsguard.settings.Settings;
import io.hmsguard.wire.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/** The feature that limits, budgets and paces partition listings. */
public final class PartitionFeature implements Feature {
    private final PartitionRules rules;
    private final PartitionCounts counts;
    private final ScanBudgets budgets;
    private final UpstreamScheduler.Lane partitionsLane;
    private final UpstreamScheduler.Lane uncountedLane;
    private final SpoolSpace spools;
    private final Recompiles recompiles;
    private final ListingReporter reporter;
    private final UpstreamScheduler scheduler;
    private final TableInspector tables;
    private final Ticker ticker;

    public PartitionFeature(
            Settings settings,
            UpstreamScheduler scheduler,
            Supplier<PartitionPolicy> policy,
            BiPredicate<TableName, Caller> allowedByOverride,
            UpstreamConnector connector,
            IncidentTracker incidents,
            Metrics metrics,
            Ticker ticker) {
        this.rules = new PartitionRules(policy, settings.catalogUsers(), allowedByOverride);
        this.counts = new PartitionCounts(metrics, ticker);
        this.budgets = new ScanBudgets(ticker, MemoryBudget.HEAP);
        this.partitionsLane = scheduler.addLane(() -> policy.get().maxInFlight());
        this.uncountedLane = scheduler.addLane(() -> 1);
        this.spools = new SpoolSpace(
                settings.stateDir().resolve("spool"), settings.limits().maxSpoolBytes());
        this.recompiles = new Recompiles(ticker);
        this.reporter = new ListingReporter(incidents, metrics);
        this.scheduler = scheduler;
        this.tables = new TableInspector(connector, ticker);
        this.ticker = ticker;
        metrics.gauge(PartitionMetrics.PARTITIONS_IN_FLIGHT, partitionsLane::used);
        metrics.gauge(PartitionMetrics.CALLS_WAITING, scheduler::waiting);
        metrics.gauge(PartitionMetrics.BUDGET_BYTES, budgets::bytes);
        metrics.gauge(PartitionMetrics.SPOOL_BYTES, spools::used);
        metrics.counter(PartitionMetrics.PARTITIONS_SERVED);
        metrics.declareTimers(PartitionMetrics.PROBE_SECONDS, ProbeRunner.ProbeResult.values());
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        LoadAdmission admission = new LoadAdmission(partitionsLane, uncountedLane, connection, ticker);
        RetryDetector retries = new RetryDetector(ticker, recompiles);
        StatementFilter statements = new StatementFilter(connection, retries, ticker);
        InvalidCalls invalidCalls = new InvalidCalls();
        return List.of(
                new ListingFilter(
                        connection,
                        rules,
                        counts,
                        new ListingMeasurer(connection, rules, budgets),
                        spools,
                        admission,
                        statements,
                        retries,
                        invalidCalls,
                        reporter),
                new PartitionWriteFilter(connection, rules, counts, admission, invalidCalls, reporter),
                statements);
    }

    @Override
    public Optional<Content> overviewPanel() {
        return Optional.of(Templates.fill(
                "partition/load",
                Map.of(
                        "inFlight",
                        partitionsLane.used(),
                        "maxInFlight",
                        rules.policy().get().maxInFlight(),
                        "waiting",
                        (long) scheduler.waiting())));
    }

    @Override
    public Optional<Content> tablePanel(TableName table) {
        return Optional.of(Templates.fill(
                "partition/table",
                Map.of(
                        "table",
                        table,
                        "description",
                        tables.describe(table),
                        "policy",
                        rules.policy().get())));
    }

    @Override
    public Optional<Content> policyPanel(
            Policy policy, DashboardPeriod period, Map<String, TotalsTable.Totals> totalsByRule) {
        return Optional.of(Templates.fill(
                "partition/rules",
                Map.of(
                        "policy",
                        policy.section(PartitionPolicy.class),
                        "period",
                        period,
                        "hits",
                        totalsByRule,
                        "catalogUsers",
                        rules.catalogUsers())));
    }

    @Override
    public Optional<IncidentAdvice> adviceFor(IncidentDetails incident) {
        return ListingAdvice.of(incident);
    }
}
