package io.hmsguard.cache;

import com.codahale.metrics.Meter;
import io.hmsguard.metrics.Metrics;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/** Counts lookups, and the time that hits have saved. */
public final class CacheCounters {
    private final Meter hits;
    private final Meter misses;
    private final Meter bypasses;
    private final LongAdder savedNanos = new LongAdder();

    CacheCounters(Metrics metrics) {
        hits = metrics.counter(CacheMetrics.LOOKUPS, CacheMetrics.LookupResult.HIT);
        misses = metrics.counter(CacheMetrics.LOOKUPS, CacheMetrics.LookupResult.MISS);
        bypasses = metrics.counter(CacheMetrics.LOOKUPS, CacheMetrics.LookupResult.BYPASS);
        metrics.gauge(CacheMetrics.SAVED_SECONDS, () -> savedNanos.sum() / 1e9);
    }

    void hit(long nanosSaved) {
        hits.mark();
        savedNanos.add(Math.max(0, nanosSaved));
    }

    void miss() {
        misses.mark();
    }

    void bypass() {
        bypasses.mark();
    }

    public long hits() {
        return hits.getCount();
    }

    public long lookups() {
        return hits.getCount() + misses.getCount() + bypasses.getCount();
    }

    public Duration saved() {
        return Duration.ofNanos(savedNanos.sum());
    }
}
