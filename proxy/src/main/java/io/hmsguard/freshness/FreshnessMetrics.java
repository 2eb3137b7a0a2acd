package io.hmsguard.freshness;

import io.hmsguard.impala.Statement;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import java.time.InstantSource;
import java.util.function.Supplier;

/** This feature's metrics. Every guard of a fleet shows the same gauges, and only the watcher counts. */
final class FreshnessMetrics {
    private FreshnessMetrics() {}

    static void register(Metrics metrics, Supplier<Outlook> outlook, InstantSource clock) {
        metrics.declare(Metric.ROLLS, Scan.Purpose.values());
        metrics.declare(Metric.SCANS, Scan.Purpose.values());
        metrics.counter(Metric.PARTITIONS_ADDED);
        for (Statement.Kind kind : Statement.Kind.values()) {
            for (StatementLog.Result result : StatementLog.Result.values()) {
                metrics.counter(Metric.STATEMENTS, kind, result);
            }
        }
        metrics.gauge(Metric.WATCHER, () -> outlook.get() instanceof Watcher ? 1 : 0);
        metrics.gauge(
                Metric.WATCHED_TABLES,
                () -> outlook.get().bulletin().tables().stream()
                        .filter(table -> !table.rule().isEmpty())
                        .count());
        metrics.gauge(
                Metric.FRESHNESS_LAG_SECONDS,
                () -> outlook.get().backlog().lag(clock.instant()).toMillis() / 1e3);
        metrics.gauge(Metric.FRESHNESS_PENDING, () -> outlook.get().backlog().items());
        metrics.gauge(Metric.FRESHNESS_FAILING, () -> failing(outlook.get().bulletin()));
        metrics.gauge(
                Metric.FRESHNESS_FINDINGS,
                () -> outlook.get().bulletin().tables().stream()
                        .mapToInt(Bulletin.Table::findingCount)
                        .sum());
    }

    private static long failing(Bulletin bulletin) {
        return bulletin.tables().stream()
                        .filter(table -> !table.problems().isEmpty())
                        .count()
                + (bulletin.problem().isEmpty() ? 0 : 1);
    }
}
