package io.hmsguard.partition;

import com.carrotsearch.hppc.LongHashSet;
import com.carrotsearch.hppc.LongLongHashMap;
import java.util.Arrays;

/** Name hashes, each with the time when it was last added. One timer for them all would never run out on a busy table. */
final class RecentNames {
    private LongLongHashMap times = new LongLongHashMap();
    /** No entry is older, which spares most calls a walk over them all. */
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

    /** Frees the memory too. */
    void clear() {
        times = new LongLongHashMap();
    }

    long bytes() {
        return times.ramBytesAllocated();
    }
}
