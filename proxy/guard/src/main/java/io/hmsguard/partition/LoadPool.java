package io.hmsguard.partition;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Bounds the partitions that the metastore loads at once, for all callers together. Those who must wait are served in
 * order of arrival. No share is larger than half the pool, so one long call never shuts the others out. It is no
 * {@code Semaphore} because its size follows the live policy, and because small reads may overdraw it.
 */
final class LoadPool {
    /** Reads of up to this many partitions never wait. */
    static final long SMALL = 1000;

    /** How often a waiter looks at its patience, and at a pool that the policy may have enlarged. */
    private static final long RECHECK_MILLIS = 50;

    private final LongSupplier capacity;
    private final Deque<Object> queue = new ArrayDeque<>();
    private long used;

    LoadPool(LongSupplier capacity) {
        this.capacity = capacity;
    }

    /** Room for some partitions, until it is closed. */
    final class Share implements AutoCloseable {
        private long partitions;

        private Share(long partitions) {
            this.partitions = partitions;
        }

        @Override
        public void close() {
            synchronized (LoadPool.this) {
                used -= partitions;
                partitions = 0;
                if (!queue.isEmpty()) {
                    LoadPool.this.notifyAll();
                }
            }
        }
    }

    boolean isUnlimited() {
        return capacity.getAsLong() == Long.MAX_VALUE;
    }

    long largestShare() {
        return Math.min(Integer.MAX_VALUE, Math.max(1, capacity.getAsLong() / 2));
    }

    /** Takes a share whether or not there is room. */
    synchronized Share take(long partitions) {
        Share share = new Share(Math.min(partitions, largestShare()));
        used += share.partitions;
        return share;
    }

    synchronized Optional<Share> tryTake(long partitions) {
        return queue.isEmpty() && hasRoomFor(partitions) ? Optional.of(take(partitions)) : Optional.empty();
    }

    /** Waits in turn for as long as the caller wants to. */
    synchronized Optional<Share> await(long partitions, BooleanSupplier stillWanted) throws IOException {
        Object place = new Object();
        queue.addLast(place);
        try {
            while (!place.equals(queue.peekFirst()) || !hasRoomFor(partitions)) {
                if (!stillWanted.getAsBoolean()) {
                    return Optional.empty();
                }
                wait(RECHECK_MILLIS);
            }
            return Optional.of(take(partitions));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the guard is stopping");
        } finally {
            queue.remove(place);
            notifyAll();
        }
    }

    private boolean hasRoomFor(long partitions) {
        return used + Math.min(partitions, largestShare()) <= capacity.getAsLong();
    }

    synchronized long used() {
        return used;
    }

    synchronized int waiting() {
        return queue.size();
    }
}
