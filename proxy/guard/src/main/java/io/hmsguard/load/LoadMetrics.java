package io.hmsguard.load;

import io.hmsguard.metrics.Metric;

/** The metrics of load control. Users' alerts depend on their names. */
public final class LoadMetrics {
    public static final Metric CALLS_RUNNING = Metric.of("calls_running", "Calls that hold a seat at a metastore.");
    public static final Metric SEATS = Metric.of("seats", "Calls that the metastores are found to serve at once.");
    public static final Metric CALLS_WAITING =
            Metric.of("calls_waiting", "Calls that wait for the metastore, or under max-rate.");
    public static final Metric BYTES_IN_FLIGHT =
            Metric.of("bytes_in_flight", "Estimated bytes that the metastores hold for running calls.");
    public static final Metric PARTITIONS_IN_FLIGHT =
            Metric.of("partitions_in_flight", "Partitions being loaded now, all callers together.");
    public static final Metric WAIT_SECONDS =
            Metric.of("wait_seconds", "Time that calls waited, for those that did.", "reason");
    public static final Metric CALLS_HELD_BACK = Metric.of(
            "calls_held_back",
            "Calls of callers that had to wait for a second or more on end, or were refused.",
            "user",
            "reason",
            "outcome");
    public static final Metric READS_SPLIT = Metric.of("reads_split", "Reads that were fetched in several batches.");

    private LoadMetrics() {}
}
