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
import io.hmsguard.scheduler.Lane;
import io.hmsguard.scheduler.UpstreamScheduler;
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
    private final Lane uncountable;
    private final Recompiles recompiles;
    private final ListingReporter reporter;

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

        this.uncountable = scheduler.addLane(1);
        this.recompiles = new Recompiles(ticker);
        this.reporter = new ListingReporter(incidents, metrics);

        this.tables = new TableInspector(connector, ticker);
        this.ticker = ticker;

        metrics.gauge(PartitionMetrics.BUDGET_BYTES, budgets::bytes);

        metrics.counter(PartitionMetrics.PARTITIONS_SERVED);
        metrics.declareTimers(PartitionMetrics.PROBE_SECONDS, ProbeRunner.ProbeResult.values());
    }

    @Override
    public List<CallFilter> open(Connection connection) {

        RetryDetector retries = new RetryDetector(ticker, recompiles);
        StatementFilter statements = new StatementFilter(connection, retries, ticker);

        return List.of(
                new ListingFilter(
                        connection,
                        rules,
                        counts,
                        new ListingMeasurer(connection, rules, budgets),
                        uncountable,
                        statements,
                        retries,
                        new InvalidCalls(),
                        reporter),
                new PartitionWriteFilter(connection, rules, counts),
                statements);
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
