package io.hmsguard.scheduler;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/** Bounds one kind of load in the guard itself. Those who must wait are served in order of arrival. */
public final class Lane {
    /** A waiting call checks this often whether it should give up. */
    private static final long RECHECK_MILLIS = 250;

    /** Room in a lane, until it is closed. Closing it again does nothing. */
    public interface Share extends Closeable {
        @Override
        void close();
    }

    private final long capacity;
    private final Deque<Object> queue = new ArrayDeque<>();
    private long used;

    Lane(long capacity) {
        this.capacity = capacity;
    }

    /** Waits in turn for as long as the client stays. A cost above the capacity takes all of it. */
    public synchronized Share await(long cost, BooleanSupplier clientHasLeft) throws IOException {
        long[] held = {Math.min(cost, capacity)};
        Object place = new Object();
        queue.addLast(place);
        try {
            while (!place.equals(queue.peekFirst()) || used + held[0] > capacity) {
                wait(RECHECK_MILLIS);
                if (clientHasLeft.getAsBoolean()) {
                    throw new EOFException("the client has left");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the guard is stopping");
        } finally {
            queue.remove(place);
            notifyAll();
        }
        used += held[0];
        return () -> {
            synchronized (this) {
                used -= held[0];
                held[0] = 0;
                notifyAll();
            }
        };
    }

    synchronized int waiting() {
        return queue.size();
    }
}
