package io.hmsguard.cache;

import io.hmsguard.metrics.Metric;

/** The reply cache's metrics. Users' alerts depend on their names. */
public final class CacheMetrics {
    public static final Metric LOOKUPS = Metric.of("cache_lookups", "Reads under a cache rule.", "result");
    public static final Metric SAVED_SECONDS =
            Metric.of("cache_saved_seconds", "Time that hits have saved their callers since the start.");
    public static final Metric BYTES = Metric.of("cache_bytes", "Memory that cached replies hold.");
    public static final Metric CHECK_SECONDS =
            Metric.of("cache_check_seconds", "Time that checks of the notification log took.");
    public static final Metric FAILING =
            Metric.of("cache_failing", "1 while the policy has cache rules and nothing can be cached.");
    public static final Metric READS_SHARED =
            Metric.of("reads_shared", "Reads that got the reply of an identical one that they waited with.");

    enum CacheLookup {
        HIT,
        MISS,
        /** The cache was off, or the caller held a lock. */
        BYPASS
    }

    private CacheMetrics() {}
}
