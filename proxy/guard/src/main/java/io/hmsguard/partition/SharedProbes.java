package io.hmsguard.partition;

import java.io.InterruptedIOException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Lets simultaneous calls wait for the first one's probe, so that they cost the metastore a single count. */
final class SharedProbes<Q> {
    /** The holder must close the lock after it has cached its count, so that the waiting calls find the count. */
    record ProbeLock(boolean followsAnother, Runnable end) implements AutoCloseable {
        @Override
        public void close() {
            end.run();
        }
    }

    /** A waiting call checks this often whether its time is up. */
    private static final long RECHECK_MILLIS = 50;

    private final ConcurrentMap<Q, CountDownLatch> running = new ConcurrentHashMap<>();

    /** Waits for one probe at most. If that probe fails, the waiting calls run their own at once and form no queue. */
    ProbeLock await(Q key, BooleanSupplier mayWait) throws InterruptedIOException {
        CountDownLatch own = new CountDownLatch(1);
        CountDownLatch first = running.putIfAbsent(key, own);
        if (first == null) {
            return new ProbeLock(false, () -> {
                running.remove(key);
                own.countDown();
            });
        }
        try {
            boolean ended = false;
            while (!ended && mayWait.getAsBoolean()) {
                ended = first.await(RECHECK_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the guard is stopping");
        }
        return new ProbeLock(true, () -> {});
    }
}
