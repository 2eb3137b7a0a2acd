package io.hmsguard.relay;

import java.io.Closeable;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** The one place where calls wait for the metastore. Each feature that bounds some load has a lane for it. */
public final class UpstreamScheduler {
    /** A waiting call checks this often whether it should give up, and whether the policy has raised the capacity. */
    private static final long RECHECK_MILLIS = 50;

    private final List<Lane> lanes = new CopyOnWriteArrayList<>();

    public Lane addLane(LongSupplier capacity) {
        Lane lane = new Lane(capacity);
        lanes.add(lane);
        return lane;
    }

    public int waiting() {
        return lanes.stream().mapToInt(Lane::waiting).sum();
    }

    /** Room in a lane, until it is closed. Closing it again does nothing. */
    public interface Share extends Closeable {
        @Override
        void close();
    }

    /**
     * Bounds one kind of load, for all callers together. Those who must wait are served in order of arrival. No share is
     * larger than half the lane, so one long call never shuts the others out. It is no {@code Semaphore} because its
     * capacity follows the live policy, and because small calls may overdraw it.
     */
    public static final class Lane {
        private final LongSupplier capacity;
        private final Deque<Object> queue = new ArrayDeque<>();
        private long used;

        private Lane(LongSupplier capacity) {
            this.capacity = capacity;
        }

        public boolean isUnlimited() {
            return capacity.getAsLong() == Long.MAX_VALUE;
        }

        public long largestShare() {
            return Math.min(Integer.MAX_VALUE, Math.max(1, capacity.getAsLong() / 2));
        }

        /** Takes a share whether or not there is room. */
        public synchronized Share take(long cost) {
            long[] held = {Math.min(cost, largestShare())};
            used += held[0];
            return () -> {
                synchronized (this) {
                    used -= held[0];
                    held[0] = 0;
                    notifyAll();
                }
            };
        }

        public synchronized Optional<Share> tryTake(long cost) {
            return queue.isEmpty() && hasRoomFor(cost) ? Optional.of(take(cost)) : Optional.empty();
        }

        /** Waits in turn for as long as the caller wants to. */
        public synchronized Optional<Share> await(long cost, BooleanSupplier stillWanted)
                throws InterruptedIOException {
            Object place = new Object();
            queue.addLast(place);
            try {
                while (!place.equals(queue.peekFirst()) || !hasRoomFor(cost)) {
                    if (!stillWanted.getAsBoolean()) {
                        return Optional.empty();
                    }
                    wait(RECHECK_MILLIS);
                }
                return Optional.of(take(cost));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("the guard is stopping");
            } finally {
                queue.remove(place);
                notifyAll();
            }
        }

        private boolean hasRoomFor(long cost) {
            return used + Math.min(cost, largestShare()) <= capacity.getAsLong();
        }

        public synchronized long used() {
            return used;
        }

        private synchronized int waiting() {
            return queue.size();
        }
    }
}
