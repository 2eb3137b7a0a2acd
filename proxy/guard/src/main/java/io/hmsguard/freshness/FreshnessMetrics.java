package io.hmsguard.freshness;

import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import java.time.InstantSource;
import java.util.function.Supplier;

/** This feature's metrics. Every guard of a fleet shows the same gauges, and only the watcher counts. */
final class FreshnessMetrics {
    private FreshnessMetrics() {}

    static void register(Metrics metrics, Supplier<WatcherView> watcherView, InstantSource clock) {
        metrics.declare(Metric.ROLLS, FolderScan.Purpose.values());
        metrics.declare(Metric.SCANS, FolderScan.Purpose.values());
        metrics.counter(Metric.PARTITIONS_ADDED);
        for (ImpalaStatement.Kind kind : ImpalaStatement.Kind.values()) {
            for (StatementLog.Result result : StatementLog.Result.values()) {
                metrics.counter(Metric.STATEMENTS, kind, result);
            }
        }
        metrics.gauge(Metric.WATCHER, () -> watcherView.get() instanceof Watcher ? 1 : 0);
        metrics.gauge(
                Metric.WATCHED_TABLES,
                () -> watcherView.get().bulletin().tables().stream()
                        .filter(table -> !table.rule().isEmpty())
                        .count());
        metrics.gauge(
                Metric.FRESHNESS_LAG_SECONDS,
                () -> watcherView.get().backlog().lag(clock.instant()).toMillis() / 1e3);
        metrics.gauge(Metric.FRESHNESS_PENDING, () -> watcherView.get().backlog().items());
        metrics.gauge(Metric.FRESHNESS_FAILING, () -> failing(watcherView.get().bulletin()));
        metrics.gauge(
                Metric.FRESHNESS_FINDINGS,
                () -> watcherView.get().bulletin().tables().stream()
                        .mapToInt(WatcherStatus.Table::findingCount)
                        .sum());
    }

    private static long failing(WatcherStatus bulletin) {
        return bulletin.tables().stream()
                        .filter(table -> !table.problems().isEmpty())
                        .count()
                + (bulletin.problem().isEmpty() ? 0 : 1);
    }
}
