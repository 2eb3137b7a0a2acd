package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Decides when a table's partition names are listed again between sweeps. */
final class ReconcileSchedule {
    private static final Duration SHORTEST = Duration.ofSeconds(1);
    private static final Duration DOUBTED_FOR = Duration.ofMinutes(10);
    private static final Duration NEVER = Duration.ofDays(3650);

    private final Ticker ticker;
    private boolean asked;
    private boolean locationsAsked;
    private @Nullable Long doubtedAt;

    ReconcileSchedule(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Asks for one listing, since partitions have changed. */
    synchronized void ask() {
        asked = true;
    }

    /** Asks for one listing that also rereads known partitions, since any of them may have moved. */
    synchronized void askForLocations() {
        asked = true;
        locationsAsked = true;
    }

    /** Asks for listings at growing intervals, since a partition that was not found may turn up. */
    synchronized void doubt() {
        doubtedAt = ticker.read();
    }

    /** Returns whether known partitions are to be read again. */
    synchronized boolean begin() {
        boolean locations = locationsAsked;
        asked = false;
        locationsAsked = false;
        return locations;
    }

    /**
     * Returns the time between listings, which is at least a second for each 1,000 partitions. A table with partitions
     * outside its location is listed regularly, since it is likely to get more of them.
     */
    synchronized Duration pause(long partitions, boolean hasSomeOutside) {
        Duration pause = asked ? SHORTEST : hasSomeOutside ? WatchedTables.INTERVAL : NEVER;
        Duration doubted = doubtedAt == null ? NEVER : Duration.ofNanos(ticker.read() - doubtedAt);
        if (doubted.compareTo(DOUBTED_FOR) < 0) {
            pause = Comparators.min(pause, Comparators.max(SHORTEST, doubted.dividedBy(2)));
        }
        return Comparators.max(pause, Duration.ofMillis(partitions));
    }
}
