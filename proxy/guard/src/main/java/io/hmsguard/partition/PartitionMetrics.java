package io.hmsguard.partition;

import io.hmsguard.metrics.Metric;

/** The partition metrics. Users' alerts depend on their names. */
public final class PartitionMetrics {
    public static final Metric PARTITIONS_SERVED = Metric.of("partitions_served", "Partitions in replies to listings.");
    public static final Metric PROBE_SECONDS = Metric.of("probe_seconds", "Time that size probes took.", "result");
    public static final Metric PARTITIONS_IN_FLIGHT =
            Metric.of("partitions_in_flight", "Partitions being loaded now, all callers together.");
    public static final Metric CALLS_WAITING =
            Metric.of("calls_waiting", "Large calls waiting for room under max-in-flight.");
    public static final Metric BUDGET_BYTES = Metric.of("budget_bytes", "Memory that scan budgets hold.");
    public static final Metric SPOOL_BYTES = Metric.of("spool_bytes", "Disk that paced replies hold.");

    private PartitionMetrics() {}
}
