package io.hmsguard.partition;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.LongHashSet;
import java.time.Duration;
import java.util.Arrays;

/**
 * Remembers the batch at which a scan was refused. A refusal resets the caller's budget for its next query, so an
 * engine's retry would otherwise resume the scan. Retries are told from new queries by how engines behave:
 *
 * <ul>
 *   <li>Trino sends the same batch again, on new connections, for about 20 seconds.
 *   <li>Hive and Spark send half as many names at once, from the refused batch or from the scan's start.
 *   <li>A new query by names begins with a listing of names.
 * </ul>
 */
final class RefusedScan {
    /** Engines retry with a smaller batch within milliseconds, so a small batch after this time is a new query. */
    private static final long SHRINKING_NANOS = Duration.ofSeconds(10).toNanos();

    /** Trino stops retrying after 30 seconds, so the same batch after this time and a new name listing is a new query. */
    private static final long RETRYING_NANOS = Duration.ofSeconds(35).toNanos();

    private final LongHashSet served;
    private final long lastServedBatch;
    private final LongHashSet refused;
    private final long firstRefused;
    private final IntHashSet refusedSizes = new IntHashSet();
    private final int servedSize;
    private final long firstRefusedAt;
    private long refusedAt;
    private boolean listedSince;

    RefusedScan(LongHashSet served, long lastServedBatch, int servedSize, long[] batch, long now) {
        this.servedSize = servedSize;
        this.firstRefusedAt = now;
        this.served = served;
        this.lastServedBatch = lastServedBatch;
        this.refused = LongHashSet.from(batch);
        this.firstRefused = batch[0];
        refuse(batch, now);
    }

    void refuse(long[] batch, long now) {
        refusedSizes.add(batch.length);
        refusedAt = now;
        listedSince = false;
    }

    void noteNameListing() {
        listedSince = true;
    }

    boolean isRepeatedBy(long[] batch, long now) {
        return isRefusedBatch(batch) && (!listedSince || now - firstRefusedAt < RETRYING_NANOS);
    }

    private boolean isRefusedBatch(long[] batch) {
        return refusedSizes.contains(batch.length) && Arrays.stream(batch).allMatch(refused::contains);
    }

    boolean isShortenedBy(long[] batch, long now) {
        int size = batch.length;
        boolean withinRefused = Arrays.stream(batch).allMatch(refused::contains);
        if (isRefusedBatch(batch) || now - refusedAt > SHRINKING_NANOS) {
            return false;
        }
        // Hive halves its batch size, and the table's last batch may have been smaller than that size.
        boolean halved = servedSize / 2 == size
                || refusedSizes.contains(2 * size)
                || refusedSizes.contains(2 * size + 1)
                || (size > 1 && refusedSizes.contains(2 * size - 1));
        if (withinRefused) {
            return halved || (!listedSince && size > 1 && batch[0] == firstRefused);
        }
        return halved
                && !listedSince
                && Arrays.stream(batch).allMatch(name -> served.contains(name) || refused.contains(name));
    }

    /**
     * Returns whether a new query has fetched most of this scan again, so that its next batch is no retry. It must have
     * been charged for over half the names, or two queries a batch apart would clear each other's refusals.
     */
    boolean isRerunBy(long[] batch, int fetchedSince) {
        return ScanBudget.fingerprint(batch) == lastServedBatch && 2L * fetchedSince > served.size();
    }

    long refusedAt() {
        return refusedAt;
    }

    long bytes() {
        return served.ramBytesAllocated() + refused.ramBytesAllocated();
    }
}
