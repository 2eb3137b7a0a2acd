package io.hmsguard.partition;

import io.hmsguard.metrics.Metric;

/** The partition metrics. Users' alerts depend on their names. */
public final class PartitionMetrics {
    public static final Metric PARTITIONS_SERVED = Metric.of("partitions_served", "Partitions in replies to listings.");
    public static final Metric PROBE_SECONDS = Metric.of("probe_seconds", "Time that size probes took.", "result");

    public static final Metric BUDGET_BYTES = Metric.of("budget_bytes", "Memory that scan budgets hold.");

    private PartitionMetrics() {}
}
