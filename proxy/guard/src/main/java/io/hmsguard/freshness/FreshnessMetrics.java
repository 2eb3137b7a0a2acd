package io.hmsguard.freshness;

import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import java.time.InstantSource;
import java.util.function.Supplier;

/** This feature's metrics. Every guard of a fleet shows the same gauges, and only the watcher counts. */
public final class FreshnessMetrics {
    public static final Metric WATCHER =
            Metric.of("watcher", "1 on the guard that watches files and refreshes Impala.");
    public static final Metric WATCHED_TABLES = Metric.of("watched_tables", "Tables under freshness rules.");
    public static final Metric SCANS = Metric.of("scans", "Passes over a watched table's folders.", "kind");
    public static final Metric ROLLS = Metric.of("rolls", "New files found in watched tables.", "by");
    public static final Metric PARTITIONS_ADDED =
            Metric.of("partitions_added", "Partitions that the guard has registered.");
    public static final Metric STATEMENTS = Metric.of("impala_statements", "Statements for Impala.", "kind", "result");
    public static final Metric FRESHNESS_PENDING =
            Metric.of("freshness_pending", "Changes that Impala has yet to be told of.");
    public static final Metric FRESHNESS_LAG_SECONDS =
            Metric.of("freshness_lag_seconds", "How long the oldest of them has waited.");
    public static final Metric FRESHNESS_FAILING =
            Metric.of("freshness_failing", "Tables whose watching or refreshing fails now.");
    public static final Metric FRESHNESS_FINDINGS =
            Metric.of("freshness_findings", "Stuck or empty files, and folders that are no partition.");

    private FreshnessMetrics() {}

    static void register(Metrics metrics, Supplier<WatcherView> watcherView, InstantSource clock) {
        metrics.declare(ROLLS, FolderScan.ScanKind.values());
        metrics.declare(SCANS, FolderScan.ScanKind.values());
        metrics.counter(PARTITIONS_ADDED);
        for (ImpalaStatement.StatementKind kind : ImpalaStatement.StatementKind.values()) {
            for (StatementLog.StatementResult result : StatementLog.StatementResult.values()) {
                metrics.counter(STATEMENTS, kind, result);
            }
        }
        metrics.gauge(WATCHER, () -> watcherView.get() instanceof Watcher ? 1 : 0);
        metrics.gauge(
                WATCHED_TABLES,
                () -> watcherView.get().status().tables().stream()
                        .filter(table -> !table.rule().isEmpty())
                        .count());
        metrics.gauge(
                FRESHNESS_LAG_SECONDS,
                () -> watcherView.get().backlog().lag(clock.instant()).toMillis() / 1e3);
        metrics.gauge(FRESHNESS_PENDING, () -> watcherView.get().backlog().items());
        metrics.gauge(FRESHNESS_FAILING, () -> failing(watcherView.get().status()));
        metrics.gauge(
                FRESHNESS_FINDINGS,
                () -> watcherView.get().status().tables().stream()
                        .mapToInt(WatcherStatus.TableSummary::findingCount)
                        .sum());
    }

    private static long failing(WatcherStatus status) {
        return status.tables().stream()
                        .filter(table -> !table.problems().isEmpty())
                        .count()
                + (status.problem().isEmpty() ? 0 : 1);
    }
}
