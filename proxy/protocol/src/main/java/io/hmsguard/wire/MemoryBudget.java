package io.hmsguard.wire;

import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;

/**
 * The heap that the guard may fill with messages and caches, all together. The rest is for the guard itself, and for
 * the garbage collector. A message takes bytes and gives them back; a cache counts for what it holds at the moment.
 */
public final class MemoryBudget {
    /** A process has one heap, and so one budget. */
    public static final MemoryBudget HEAP =
            new MemoryBudget(Runtime.getRuntime().maxMemory() / 4 * 3);

    private final long capacity;
    private final Set<CacheShare> caches = Collections.newSetFromMap(new WeakHashMap<>());
    private long taken;

    public MemoryBudget(long capacity) {
        this.capacity = capacity;
    }

    /** One cache's part of the budget. It stops counting once the cache has been garbage collected. */
    public final class CacheShare {
        private final long ceiling;
        private long held;

        private CacheShare(long ceiling) {
            this.ceiling = ceiling;
        }

        public long ceiling() {
            return ceiling;
        }

        /**
         * Notes what the cache holds, and returns the most that it may hold now. The room is not reserved, so the
         * result is less than the cache holds if messages or other caches have taken that room since.
         */
        public long limitWhenHolding(long bytes) {
            synchronized (MemoryBudget.this) {
                held = bytes;
                return Math.min(ceiling, Math.max(0, held + free()));
            }
        }
    }

    /** Adds a cache that may hold at most {@code capacity / parts} bytes, and at most {@code maxBytes}. */
    public synchronized CacheShare addCache(int parts, long maxBytes) {
        CacheShare share = new CacheShare(Math.min(capacity / parts, maxBytes));
        caches.add(share);
        return share;
    }

    long capacity() {
        return capacity;
    }

    public synchronized long free() {
        return capacity - taken - caches.stream().mapToLong(cache -> cache.held).sum();
    }

    synchronized boolean tryTake(long bytes) {
        boolean fits = bytes <= free();
        taken += fits ? bytes : 0;
        return fits;
    }

    /** Waits up to the time-out for others to release enough bytes. */
    synchronized boolean take(long bytes, Duration timeout) throws InterruptedIOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!tryTake(bytes)) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return false;
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("the guard is stopping");
            }
        }
        return true;
    }

    /** Takes bytes whether or not there is room, for an owner that bounds them itself. */
    public synchronized void overdraw(long bytes) {
        taken += bytes;
    }

    public void release(long bytes) {
        if (bytes > 0) {
            synchronized (this) {
                taken -= bytes;
                notifyAll();
            }
        }
    }
}
