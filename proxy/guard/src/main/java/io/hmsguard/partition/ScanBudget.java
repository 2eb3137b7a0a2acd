package io.hmsguard.partition;

import com.carrotsearch.hppc.LongHashSet;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** The partitions that one caller has lately fetched by name from one table. Not thread-safe. */
final class ScanBudget {
    private static final int MAX_REFUSED_SCANS = 8;
    private static final int NARROW_LISTINGS_KEPT = 4;

    /** How a batch stands with the budget. */
    enum BatchStatus {
        /** Not counted: a single lookup, or names that a narrow listing has just returned. */
        FREE,
        WITHIN,
        OVER,
        /** A retry of a batch that was refused. */
        RETRY
    }

    /**
     * The total is what the batch's query has fetched at least, this batch included. For a free batch, it is what any
     * lower limit would count.
     */
    record BatchCharge(BatchStatus status, long total) {}

    private final RecentNames fetched = new RecentNames();
    private final RecentNames offered = new RecentNames();

    /** Free names that were fetched. They decide nothing, but tell what a lower limit would have counted. */
    private final RecentNames taken = new RecentNames();

    private final Deque<RefusedScan> refusedScans = new ArrayDeque<>();
    private final QuerySizes queries = new QuerySizes();
    private Duration window = Duration.ZERO;
    private long lastServedBatch;
    private int lastServedSize;
    private int largestOffer;
    private boolean askedForMissing;
    private boolean observedScanIsOver;

    static long fingerprint(long[] batch) {
        return Arrays.stream(batch).sum();
    }

    /** Charges the batch if it is within the budget. If it is over, follow with {@link #refuse} or {@link #charge}. */
    BatchCharge enter(BatchOfNames names, PartitionLimits limits, long now) {
        long[] batch = names.hashes();
        expire(limits.window(), now);
        long[] unlisted = unlisted(batch);
        if (unlisted.length == 0) {
            taken.addAll(batch, now);
            if (batch.length > 1) {
                queries.charge(names, 0, now);
            }
            return new BatchCharge(BatchStatus.FREE, batch.length == 1 ? 1 : Math.min(largestOffer, taken.size()));
        }
        for (RefusedScan scan : refusedScans) {
            if (scan.isRepeatedBy(batch, now) || (scan.isShortenedBy(batch, now) && !queries.continuesARun(names))) {
                scan.refuse(batch, now);
                return new BatchCharge(BatchStatus.RETRY, limits.maxPartitions() + 1);
            }
        }
        if (batch.length == 1) {
            return new BatchCharge(BatchStatus.FREE, 1);
        }
        long distinct = fetched.size()
                + Arrays.stream(unlisted)
                        .filter(name -> !fetched.contains(name))
                        .count();
        long total = queries.largestWith(names, unlisted.length, distinct, 0);
        if (total > limits.maxPartitions()) {
            return new BatchCharge(BatchStatus.OVER, total);
        }
        charge(names, now);
        return new BatchCharge(BatchStatus.WITHIN, total);
    }

    void charge(BatchOfNames names, long now) {
        long[] batch = names.hashes();
        long[] unlisted = unlisted(batch);
        fetched.addAll(unlisted, now);
        queries.charge(names, unlisted.length, now);
        refusedScans.removeIf(scan -> scan.isRerunBy(batch, fetched.size()));
        lastServedSize = batch.length;
        lastServedBatch = fingerprint(batch);
    }

    /** Charges a batch that would have been refused, if the rule were enforced. */
    void chargeObserved(BatchOfNames batch, long now) {
        charge(batch, now);
        observedScanIsOver = true;
    }

    /** Gives the scan's names back, so that the caller's next query starts from nothing. */
    void refuse(BatchOfNames batch, long now) {
        queries.endQuery(batch);
        refusedScans.addFirst(new RefusedScan(fetched.copy(), lastServedBatch, lastServedSize, batch.hashes(), now));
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
    void forgive(LongHashSet missing, long now) {
        fetched.removeAll(missing);
        queries.forgive(missing.size(), now);
    }

    /** The total of {@link #enter}, given how many of {@link #namesWith} exist and how many do not. */
    long totalWith(BatchOfNames batch, int existing, int missing) {
        return queries.largestWith(batch, unlisted(batch.hashes()).length, (long) existing + missing, missing);
    }

    /** Notes that a batch returned fewer partitions than it named. */
    void noteMissing() {
        askedForMissing = true;
    }

    boolean hasAskedForMissing() {
        return askedForMissing;
    }

    /** Notes a listing of more names than the limit, with which a query begins. */
    void noteWideListing(long connection, PartitionLimits limits, long now) {
        noteListing(new long[0], limits, now);
        queries.noteListing(connection, now);
    }

    /** For a listing whose query has turned out to have a budget of its own. */
    void forgetListing(long connection) {
        queries.forgetListing(connection);
    }

    /** For a budget of one connection, whose earlier query has ended. */
    void startQuery(PartitionLimits limits, long now) {
        noteListing(new long[0], limits, now);
        fetched.clear();
        queries.clear();
    }

    /** Notes a listing of names. The names are given only for a narrow one, and are then free to fetch. */
    void noteListing(long[] narrowNames, PartitionLimits limits, long now) {
        expire(limits.window(), now);
        refusedScans.forEach(RefusedScan::noteNameListing);
        queries.noteAnotherQuery();
        if (offered.size() / NARROW_LISTINGS_KEPT > limits.maxPartitions()) {
            offered.clear();
            taken.clear();
        }
        if (observedScanIsOver) {
            // Had it been refused, that scan would have given its names back before this query.
            fetched.clear();
            queries.clear();
            observedScanIsOver = false;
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
        queries.expire(window.toNanos(), now);
        refusedScans.removeIf(scan -> scan.refusedAt() - oldest <= 0);
    }

    Duration window() {
        return window;
    }

    long bytes() {
        return fetched.bytes()
                + offered.bytes()
                + taken.bytes()
                + queries.bytes()
                + refusedScans.stream().mapToLong(RefusedScan::bytes).sum();
    }
}
