package io.hmsguard.relay;

import io.hmsguard.metrics.Metric;

/** The relay's metrics. Users' alerts depend on their names. */
public final class RelayMetrics {
    public static final Metric CALL_SECONDS =
            Metric.of("call_seconds", "Time from a call's first byte to its reply's last.", "method");
    public static final Metric CONNECTIONS = Metric.of("connections", "Open client connections.");
    public static final Metric ABANDONED_CALLS =
            Metric.of("abandoned_calls", "Calls whose clients have left, and whose replies are still awaited.");
    public static final Metric SPOOL_BYTES =
            Metric.of("spool_bytes", "Disk that large requests, split reads and slow clients' replies hold.");
    public static final Metric CLIENT_ERRORS =
            Metric.of("client_errors", "Client connections that the guard closed.", "cause");
    public static final Metric UPSTREAM_ERRORS =
            Metric.of("upstream_errors", "Failed connections to the metastore.", "cause");
    public static final Metric METASTORE_UP =
            Metric.of("metastore_up", "1 while a metastore answers the health check.");
    public static final Metric METASTORES_FAILING =
            Metric.of("metastores_failing", "Metastores that did not answer their last health check.");
    public static final Metric METASTORE_PING_SECONDS =
            Metric.of("metastore_ping_seconds", "Time that the last answered health check took.");
    public static final Metric CREDENTIALS_FAILING = Metric.of(
            "credentials_failing", "Certificates that have expired, and a Kerberos ticket that cannot be renewed.");

    private RelayMetrics() {}
}
