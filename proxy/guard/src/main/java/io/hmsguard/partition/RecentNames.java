package io.hmsguard.partition;

import com.carrotsearch.hppc.LongHashSet;
import com.carrotsearch.hppc.LongLongHashMap;
import java.util.Arrays;

/** Name hashes that expire one by one. A single expiry time for them all would never be reached on a busy table. */
final class RecentNames {
    private LongLongHashMap times = new LongLongHashMap();
    /** No entry is older than this, so most calls need not scan the map for expired entries. */
    private long earliest;

    int size() {
        return times.size();
    }

    boolean contains(long name) {
        return times.containsKey(name);
    }

    void addAll(long[] names, long now) {
        if (times.isEmpty()) {
            earliest = now;
        }
        for (long name : names) {
            times.put(name, now);
        }
    }

    void removeAll(LongHashSet names) {
        times.removeAll(names);
    }

    void removeOlderThan(long oldest) {
        if (!times.isEmpty() && earliest - oldest <= 0) {
            times.removeAll((name, time) -> time - oldest <= 0);
            earliest = Arrays.stream(times.values().toArray()).min().orElse(oldest);
            if (times.isEmpty()) {
                clear();
            }
        }
    }

    LongHashSet copy() {
        return new LongHashSet(times.keys());
    }

    /** Replaces the map, because clearing it would not free its memory. */
    void clear() {
        times = new LongLongHashMap();
    }

    long bytes() {
        return times.ramBytesAllocated();
    }
}
