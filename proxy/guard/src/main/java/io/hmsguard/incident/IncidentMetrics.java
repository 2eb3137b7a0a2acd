package io.hmsguard.incident;

import io.hmsguard.metrics.Metric;

/** The incident metrics. Users' alerts depend on their names. */
public final class IncidentMetrics {
    public static final Metric DECISIONS = Metric.of(
            "decisions", "Listings, large writes and schema changes, by the rule that judged them.", "rule", "outcome");
    public static final Metric RECORDS_DROPPED =
            Metric.of("records_dropped", "Records that could not be stored.", "destination");
    public static final Metric STORE_UP = Metric.of("store_up", "0 while the state store cannot be written.");

    private IncidentMetrics() {}
}
