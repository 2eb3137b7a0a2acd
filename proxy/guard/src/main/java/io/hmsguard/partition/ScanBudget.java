package io.hmsguard.partition;

import com.carrotsearch.hppc.LongHashSet;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Adds up the partitions that one caller has recently fetched by name from one table. It is not thread-safe. */
final class ScanBudget {
    private static final int MAX_REFUSED_SCANS = 8;
    private static final int NARROW_LISTINGS_KEPT = 4;

    enum BatchStatus {
        /** The batch is not charged, because it names one partition, or a listing within the limit returned its names. */
        FREE,
        WITHIN,
        OVER,
        /** The batch is a retry of one that was refused. */
        RETRY
    }

    /**
     * The total is the least that the batch's query has fetched, including this batch. For a free batch it is what a
     * lower limit would have counted, which {@code replay} needs.
     */
    record BatchCharge(BatchStatus status, long total) {}

    private final RecentNames fetched = new RecentNames();
    private final RecentNames listedNames = new RecentNames();

    /** These free names were fetched. They affect no decision, and only show what a lower limit would have counted. */
    private final RecentNames fetchedFree = new RecentNames();

    private final Deque<RefusedScan> refusedScans = new ArrayDeque<>();
    private final QuerySizes queries = new QuerySizes();
    private Duration window = Duration.ZERO;
    private long lastServedBatch;
    private int lastServedSize;
    private int largestListing;
    private boolean askedForMissing;
    private boolean observedScanIsOver;

    static long fingerprint(long[] batch) {
        return Arrays.stream(batch).sum();
    }

    /**
     * Charges the batch if it is within the budget. If it is over, the caller must call {@link #refuse} or {@link
     * #charge}.
     */
    BatchCharge enter(BatchOfNames names, PartitionLimits limits, long now) {
        long[] batch = names.hashes();
        expire(limits.window(), now);
        long[] unlisted = unlisted(batch);
        if (unlisted.length == 0) {
            fetchedFree.addAll(batch, now);
            if (batch.length > 1) {
                queries.charge(names, 0, now);
            }
            return new BatchCharge(
                    BatchStatus.FREE, batch.length == 1 ? 1 : Math.min(largestListing, fetchedFree.size()));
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

    /** Records the refused batch and resets the budget, so that the caller's next query starts from zero. */
    void refuse(BatchOfNames batch, long now) {
        queries.endQuery(batch);
        refusedScans.addFirst(new RefusedScan(fetched.copy(), lastServedBatch, lastServedSize, batch.hashes(), now));
        if (refusedScans.size() > MAX_REFUSED_SCANS) {
            refusedScans.removeLast();
        }
        fetched.clear();
    }

    /** Returns all the names that would be charged if this batch were served. */
    LongHashSet namesWith(long[] batch) {
        LongHashSet names = fetched.copy();
        names.addAll(unlisted(batch));
        return names;
    }

    /** Removes the charge for names that match no partition. */
    void refund(LongHashSet missing, long now) {
        fetched.removeAll(missing);
        queries.refund(missing.size(), now);
    }

    /** Recomputes the total of {@link #enter} once it is known how many of {@link #namesWith} exist. */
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

    /** Notes a listing of more names than the limit, which marks the start of a query. */
    void noteWideListing(long connection, PartitionLimits limits, long now) {
        noteListing(new long[0], limits, now);
        queries.noteListing(connection, now);
    }

    /** Forgets a connection's name listing, because its batches are now charged to that connection's own budget. */
    void forgetListing(long connection) {
        queries.forgetListing(connection);
    }

    /** Resets a single connection's budget, because a new name listing means that its earlier query has ended. */
    void startQuery(PartitionLimits limits, long now) {
        noteListing(new long[0], limits, now);
        fetched.clear();
        queries.clear();
    }

    /** Notes a name listing. The names are given only if they are within the limit, and are then free to fetch. */
    void noteListing(long[] narrowNames, PartitionLimits limits, long now) {
        expire(limits.window(), now);
        refusedScans.forEach(RefusedScan::noteNameListing);
        queries.noteAnotherQuery();
        if (listedNames.size() / NARROW_LISTINGS_KEPT > limits.maxPartitions()) {
            listedNames.clear();
            fetchedFree.clear();
        }
        if (observedScanIsOver) {
            // An enforced rule would have refused the earlier scan and reset the budget, so an observed rule resets it
            // too.
            fetched.clear();
            queries.clear();
            observedScanIsOver = false;
        }
        largestListing = Math.max(listedNames.size() == 0 ? 0 : largestListing, narrowNames.length);
        listedNames.addAll(narrowNames, now);
    }

    private long[] unlisted(long[] batch) {
        return Arrays.stream(batch).filter(name -> !listedNames.contains(name)).toArray();
    }

    private void expire(Duration current, long now) {
        window = current;
        long oldest = now - window.toNanos();
        fetched.removeOlderThan(oldest);
        listedNames.removeOlderThan(oldest);
        fetchedFree.removeOlderThan(oldest);
        queries.expire(window.toNanos(), now);
        refusedScans.removeIf(scan -> scan.refusedAt() - oldest <= 0);
    }

    Duration window() {
        return window;
    }

    long bytes() {
        return fetched.bytes()
                + listedNames.bytes()
                + fetchedFree.bytes()
                + queries.bytes()
                + refusedScans.stream().mapToLong(RefusedScan::bytes).sum();
    }
}
