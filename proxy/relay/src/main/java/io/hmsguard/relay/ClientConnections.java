package io.hmsguard.relay;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** The open client connections, and which are in a call, so that a guard that is stopping cuts none of those. */
final class ClientConnections {
    private enum State {
        IDLE,
        IN_CALL,
        CLOSED
    }

    private final Set<Seat> seats = ConcurrentHashMap.newKeySet();
    private final CountDownLatch emptied = new CountDownLatch(1);
    private volatile boolean draining;

    Seat seat(TimedSocket link) {
        Seat seat = new Seat(link);
        seats.add(seat);
        if (draining) {
            seat.closeIfIdle();
        }
        return seat;
    }

    /** Closes each connection as soon as it is between calls. Returns how many are still in one after that time. */
    long drain(Duration timeout) throws InterruptedException {
        draining = true;
        seats.forEach(Seat::closeIfIdle);
        boolean empty = seats.isEmpty() || emptied.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
        return empty
                ? 0
                : seats.stream()
                        .filter(seat -> seat.state.get() == State.IN_CALL)
                        .count();
    }

    /** One connection. */
    final class Seat implements AutoCloseable {
        private final TimedSocket link;
        private final AtomicReference<State> state = new AtomicReference<>(State.IDLE);

        private Seat(TimedSocket link) {
            this.link = link;
        }

        /** False if the connection has been closed, in which case no part of the call may be sent on. */
        boolean beginCall() {
            return state.compareAndSet(State.IDLE, State.IN_CALL);
        }

        /** False if that call was the last, and the session is to close the connection. */
        boolean endCall() {
            if (draining) {
                state.set(State.CLOSED);
                return false;
            }
            state.set(State.IDLE);
            return !draining; // the drain may have passed this seat just before
        }

        private void closeIfIdle() {
            if (state.compareAndSet(State.IDLE, State.CLOSED)) {
                link.close();
            }
        }

        @Override
        public void close() {
            seats.remove(this);
            if (draining && seats.isEmpty()) {
                emptied.countDown();
            }
        }
    }
}
