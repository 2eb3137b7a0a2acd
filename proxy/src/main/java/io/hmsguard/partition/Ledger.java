package io.hmsguard.partition;

import com.carrotsearch.hppc.LongHashSet;
import io.hmsguard.config.PartitionLimits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** The partitions that one caller has lately fetched by name from one table. Not thread-safe. */
final class Ledger {
    private static final int MAX_REFUSED_SCANS = 8;
    private static final int NARROW_LISTINGS_KEPT = 4;

    /** How a batch stands with the budget. */
    enum Standing {
        /** Not counted: a single lookup, or names that a narrow listing has just returned. */
        FREE,
        WITHIN,
        OVER,
        /** A retry of a batch that was refused. */
        RETRY
    }

    /** The total is the distinct names in the window, this batch included. For a free batch, it is what any lower limit would count. */
    record Entry(Standing standing, long total) {}

    private final RecentNames fetched = new RecentNames();
    private final RecentNames offered = new RecentNames();

    /** Free names that were fetched. They decide nothing, but tell what a lower limit would have counted. */
    private final RecentNames taken = new RecentNames();

    private final Deque<RefusedScan> refusedScans = new ArrayDeque<>();
    private Duration window = Duration.ZERO;
    private long lastServedBatch;
    private int lastServedSize;
    private int largestOffer;

    static long fingerprint(long[] batch) {
        return Arrays.stream(batch).sum();
    }

    /** Charges the batch if it is within the budget. If it is over, follow with {@link #refuse} or {@link #charge}. */
    Entry enter(long[] batch, PartitionLimits limits, long now) {
        expire(limits.window(), now);
        long[] unlisted = unlisted(batch);
        if (unlisted.length == 0) {
            taken.addAll(batch, now);
            return new Entry(Standing.FREE, batch.length == 1 ? 1 : Math.min(largestOffer, taken.size()));
        }
        for (RefusedScan scan : refusedScans) {
            if (scan.isRetriedBy(batch, now)) {
                scan.refuse(batch, now);
                return new Entry(Standing.RETRY, limits.maxPartitions() + 1);
            }
        }
        if (batch.length == 1) {
            return new Entry(Standing.FREE, 1);
        }
        long total = fetched.size()
                + Arrays.stream(unlisted)
                        .filter(name -> !fetched.contains(name))
                        .count();
        if (total > limits.maxPartitions()) {
            return new Entry(Standing.OVER, total);
        }
        charge(batch, now);
        return new Entry(Standing.WITHIN, total);
    }

    void charge(long[] batch, long now) {
        fetched.addAll(unlisted(batch), now);
        refusedScans.removeIf(scan -> scan.isRerunBy(batch, fetched.size()));
        lastServedSize = batch.length;
        lastServedBatch = fingerprint(batch);
    }

    /** Gives the scan's names back, so that the caller's next query starts from nothing. */
    void refuse(long[] batch, long now) {
        refusedScans.addFirst(new RefusedScan(fetched.copy(), lastServedBatch, lastServedSize, batch, now));
        if (refusedScans.size() > MAX_REFUSED_SCANS) {
            refusedScans.removeLast();
        }
        fetched.clear();
    }

    /** What would be counted with this batch. */
    LongHashSet namesWith(long[] batch) {
        LongHashSet names = fetched.copy();
        names.addAll(unlisted(batch));
        return names;
    }

    /** Takes names that match no partition off the account. */
    void forgive(LongHashSet missing) {
        fetched.removeAll(missing);
    }

    /** Notes a listing of names. The names are given only for a narrow one, and are then free to fetch. */
    void noteListing(long[] narrowNames, PartitionLimits limits, long now) {
        expire(limits.window(), now);
        refusedScans.forEach(RefusedScan::noteNameListing);
        if (offered.size() / NARROW_LISTINGS_KEPT > limits.maxPartitions()) {
            offered.clear();
            taken.clear();
        }
        if (limits.observes() && fetched.size() > limits.maxPartitions()) {
            fetched.clear(); // had it been refused, that scan would have given its names back before this query
        }
        largestOffer = Math.max(offered.size() == 0 ? 0 : largestOffer, narrowNames.length);
        offered.addAll(narrowNames, now);
    }

    private long[] unlisted(long[] batch) {
        return Arrays.stream(batch).filter(name -> !offered.contains(name)).toArray();
    }

    private void expire(Duration current, long now) {
        window = current;
        long oldest = now - window.toNanos();
        fetched.removeOlderThan(oldest);
        offered.removeOlderThan(oldest);
        taken.removeOlderThan(oldest);
        refusedScans.removeIf(scan -> scan.refusedAt() - oldest <= 0);
    }

    Duration window() {
        return window;
    }

    long bytes() {
        return fetched.bytes()
                + offered.bytes()
                + taken.bytes()
                + refusedScans.stream().mapToLong(RefusedScan::bytes).sum();
    }
}
