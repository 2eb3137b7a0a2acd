package io.hmsguard.partition;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives a lower bound on what one query has fetched, when several queries share a caller and no call names its query.
 * Trino is such a caller, because it opens a connection for each call. The bound has two sources:
 *
 * <ul>
 *   <li>Each query lists the table's names once. If three queries fetched 1,800 names, one of them fetched 600.
 *   <li>Trino starts a query with 10 names, doubles the size, and goes through the names in order. Batches that follow
 *       this pattern form a {@link BatchRun}. With no other query active, a run is one query. Otherwise it may include
 *       another query's batches, so only a third of it counts.
 * </ul>
 *
 * <p>This class is not thread-safe.
 */
final class QuerySizes {
    private static final int FIRST_BATCH = 10;
    private static final int FULL_BATCH = 100;
    private static final int WINDOWS_OF_A_LISTING = 5;
    private static final int MAX_RUNS = 64;
    private static final int BYTES_PER_RUN = 700;
    private static final int BYTES_PER_ENTRY = 48;

    private record NameListing(long connection, long at) {}

    private record ChargedBatch(
            long batch, long names, @Nullable BatchRun run, int namesOfRun, long at) {}

    private final Deque<NameListing> listings = new ArrayDeque<>();
    private final Deque<ChargedBatch> charges = new ArrayDeque<>();
    /** The run that was extended most recently is last. */
    private final List<BatchRun> runs = new ArrayList<>();

    private long charged;
    private long batches;
    private long batchesGivenBack;

    /** A series of batches that looks like one Trino query: names in alphabetical or reverse order, in growing sizes. */
    private static final class BatchRun {
        boolean alone = true;
        BigInteger lowest = BigInteger.ZERO;
        BigInteger highest = BigInteger.ZERO;
        int lastSize;
        long lastAt;
        /** The direction is 1 for ascending names, -1 for descending ones, and 0 until the second batch. */
        int direction;

        long names;

        /** Trino leaves out names that it has fetched as a sample, so its sizes are not exact. */
        boolean fits(BatchOfNames batch) {
            int side = sideOf(batch);
            double growth = (double) batch.size() / lastSize;
            return batch.size() > FIRST_BATCH
                    && growth <= 3
                    && (direction == 0 ? side != 0 && growth >= 1.5 : side == direction && growth >= 0.75);
        }

        boolean isEndedBy(BatchOfNames batch) {
            int expected = Math.max(lastSize, Math.min(2 * lastSize, FULL_BATCH));
            return direction != 0 && sideOf(batch) == direction && batch.size() < 0.75 * expected;
        }

        int sideOf(BatchOfNames batch) {
            return batch.lowest().compareTo(highest) > 0 ? 1 : batch.highest().compareTo(lowest) < 0 ? -1 : 0;
        }

        BigInteger distanceTo(BatchOfNames batch) {
            return sideOf(batch) > 0 ? batch.lowest().subtract(highest) : lowest.subtract(batch.highest());
        }
    }

    /** A connection runs one query at a time, so its earlier listing no longer counts. */
    void noteListing(long connection, long now) {
        forgetListing(connection);
        listings.addLast(new NameListing(connection, now));
    }

    void forgetListing(long connection) {
        listings.removeIf(listing -> listing.connection == connection);
    }

    /** Returns the least that the largest query has fetched, if this batch adds that many names to the caller's total. */
    long largestWith(BatchOfNames batch, long added, long distinct, long missing) {
        long share = LongMath.divide(charged + added - missing, Math.max(1, listings.size()), RoundingMode.CEILING);
        boolean onlyOneFits = candidates(batch).size() == 1;
        long run = runOf(batch)
                .map(found -> (found.names + batch.size() - missing) / (found.alone && onlyOneFits ? 1 : 3))
                .orElse(0L);
        return Math.max(run, Math.min(distinct - missing, Math.max(added - missing, share)));
    }

    boolean continuesARun(BatchOfNames batch) {
        return runOf(batch).isPresent();
    }

    /** Adds the given number of names to the caller's total. The batch's run gets all its names, even the free ones. */
    void charge(BatchOfNames batch, long added, long now) {
        batches++;
        boolean endsARun = runs.removeIf(run -> run.alone && run.isEndedBy(batch));
        BatchRun before = endsARun ? null : runOf(batch).orElse(null);
        // A run of one batch is copied and not extended, because this batch may belong to another query.
        BatchRun run = before != null && before.direction != 0 ? before : new BatchRun();
        runs.remove(run);
        if (before != null) {
            run.alone = before.alone;
            run.names = before.names;
            run.direction = before.sideOf(batch);
        }
        noteAnotherQuery();
        run.lowest = batch.lowest();
        run.highest = batch.highest();
        run.lastSize = batch.size();
        run.lastAt = now;
        run.names += batch.size();
        if (before != null || (!endsARun && batch.size() <= FIRST_BATCH)) {
            runs.add(run);
        }
        if (runs.size() > MAX_RUNS) {
            runs.remove(0);
        }
        charged += added;
        charges.addLast(new ChargedBatch(batches, added, run, batch.size(), now));
    }

    void noteAnotherQuery() {
        runs.forEach(run -> run.alone = false);
    }

    /** Subtracts names that turned out to match no partition. */
    void refund(long names, long now) {
        charged -= names;
        charges.addLast(new ChargedBatch(batches, -names, null, 0, now));
    }

    void clear() {
        runs.clear();
        charges.clear();
        charged = 0;
    }

    /** Ends the batch's run and resets the caller's total. Other queries' runs keep their counts. */
    void endQuery(BatchOfNames batch) {
        runOf(batch).ifPresent(runs::remove);
        listings.pollFirst();
        charged = 0;
        batchesGivenBack = batches;
    }

    /** A query fetches after it has listed, so a listing is kept for longer than a charge. */
    void expire(long windowNanos, long now) {
        while (!charges.isEmpty() && now - charges.getFirst().at >= windowNanos) {
            ChargedBatch old = charges.removeFirst();
            charged -= old.batch > batchesGivenBack ? old.names : 0;
            if (old.run != null) {
                old.run.names -= old.namesOfRun;
            }
        }
        runs.removeIf(run -> now - run.lastAt >= windowNanos);
        while (!listings.isEmpty() && (now - listings.getFirst().at) / WINDOWS_OF_A_LISTING >= windowNanos) {
            listings.removeFirst();
        }
    }

    /** Returns the fitting run whose names are nearest. A tie goes to the shortest run, and then to the latest. */
    private Optional<BatchRun> runOf(BatchOfNames batch) {
        return Lists.reverse(candidates(batch)).stream()
                .min(Comparator.comparing((BatchRun run) -> run.distanceTo(batch))
                        .thenComparingLong(run -> run.names));
    }

    private List<BatchRun> candidates(BatchOfNames batch) {
        return runs.stream().filter(run -> run.fits(batch)).toList();
    }

    long bytes() {
        return (long) BYTES_PER_RUN * runs.size() + (long) BYTES_PER_ENTRY * (listings.size() + charges.size());
    }
}
