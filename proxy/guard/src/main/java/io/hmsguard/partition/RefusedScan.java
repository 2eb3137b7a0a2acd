package io.hmsguard.partition;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.LongHashSet;
import java.time.Duration;
import java.util.Arrays;

/**
 * The batch at which a scan was stopped. The scan's names go back to the caller at once, so this is what keeps the scan
 * from resuming. It tells a retry from a new query by how engines retry:
 *
 * <ul>
 *   <li>Trino sends the same batch again, on new connections, for about 20 seconds.
 *   <li>Hive and Spark send half as many names at once, from the refused batch or from the scan's start.
 *   <li>A new query by names begins with a listing of names.
 * </ul>
 */
final class RefusedScan {
    /** Smaller retries follow within milliseconds; later, a small batch is more likely a new query. */
    private static final long SHRINKING_NANOS = Duration.ofSeconds(10).toNanos();

    /** Trino stops retrying after 30 seconds. Past this, the same batch after a listing of names is a new query. */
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
        // Hive halves the size that it asks for, which a table's last batch may fall short of.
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
     * Whether a new run has paid for most of what the scan had, and so is judged afresh. One that trails the scan by
     * a batch is not, or two runs would take turns to free each other.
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
