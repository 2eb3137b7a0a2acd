package io.hmsguard.benchmarks;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** How often each thing has happened, from any thread. */
final class Tally {
    private final Map<String, Long> counts = new ConcurrentSkipListMap<>();

    void add(String event) {
        counts.merge(event, 1L, Long::sum);
    }

    long of(String event) {
        return counts.getOrDefault(event, 0L);
    }

    Map<String, Long> all() {
        return counts;
    }
}
