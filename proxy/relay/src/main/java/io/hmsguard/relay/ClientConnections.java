package io.hmsguard.relay;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** The open client connections, and which are in a call, so that a guard that is stopping cuts none of those. */
final class ClientConnections {
    private enum CallPhase {
        IDLE,
        IN_CALL,
        CLOSED
    }

    private final Set<TrackedConnection> connections = ConcurrentHashMap.newKeySet();
    private final CountDownLatch emptied = new CountDownLatch(1);
    private volatile boolean draining;

    TrackedConnection track(TimedSocket link) {
        TrackedConnection tracked = new TrackedConnection(link);
        connections.add(tracked);
        if (draining) {
            tracked.closeIfIdle();
        }
        return tracked;
    }

    /** Closes each connection as soon as it is between calls. Returns how many are still in one after that time. */
    long drain(Duration timeout) throws InterruptedException {
        draining = true;
        connections.forEach(TrackedConnection::closeIfIdle);
        boolean empty = connections.isEmpty() || emptied.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
        return empty
                ? 0
                : connections.stream()
                        .filter(tracked -> tracked.state.get() == CallPhase.IN_CALL)
                        .count();
    }

    final class TrackedConnection implements AutoCloseable {
        private final TimedSocket link;
        private final AtomicReference<CallPhase> state = new AtomicReference<>(CallPhase.IDLE);

        private TrackedConnection(TimedSocket link) {
            this.link = link;
        }

        /** Returns false if the connection has been closed, in which case no part of the call may be sent on. */
        boolean beginCall() {
            return state.compareAndSet(CallPhase.IDLE, CallPhase.IN_CALL);
        }

        /** Returns false if the guard is stopping, in which case the session must close the connection. */
        boolean endCall() {
            if (draining) {
                state.set(CallPhase.CLOSED);
                return false;
            }
            state.set(CallPhase.IDLE);
            return !draining; // The drain may have just skipped this connection.
        }

        private void closeIfIdle() {
            if (state.compareAndSet(CallPhase.IDLE, CallPhase.CLOSED)) {
                link.close();
            }
        }

        @Override
        public void close() {
            connections.remove(this);
            if (draining && connections.isEmpty()) {
                emptied.countDown();
            }
        }
    }
}
