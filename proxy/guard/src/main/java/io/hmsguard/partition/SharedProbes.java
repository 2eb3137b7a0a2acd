package io.hmsguard.partition;

import java.io.InterruptedIOException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Lets calls that arrive together wait for the first one's probe, so that a crowd costs the metastore one count. */
final class SharedProbes<Q> {
    /** Close it once the answer is remembered. */
    record ProbeLock(boolean followsAnother, Runnable end) implements AutoCloseable {
        @Override
        public void close() {
            end.run();
        }
    }

    /** How often a waiter looks at its patience. */
    private static final long RECHECK_MILLIS = 50;

    private final ConcurrentMap<Q, CountDownLatch> beingAsked = new ConcurrentHashMap<>();

    /** Nobody waits for more than one probe: were its answer of no use, the crowd would otherwise form a queue. */
    ProbeLock await(Q question, BooleanSupplier patient) throws InterruptedIOException {
        CountDownLatch own = new CountDownLatch(1);
        CountDownLatch first = beingAsked.putIfAbsent(question, own);
        if (first == null) {
            return new ProbeLock(false, () -> {
                beingAsked.remove(question);
                own.countDown();
            });
        }
        try {
            boolean ended = false;
            while (!ended && patient.getAsBoolean()) {
                ended = first.await(RECHECK_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the guard is stopping");
        }
        return new ProbeLock(true, () -> {});
    }
}
