package io.hmsguard.relay;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Counts clients against {@code limits.max-connections}, and takes a slot back from one that leaves in the middle of a
 * call.
 *
 * <p>The metastore does not cancel such a call, so its session still waits for the reply: the call keeps its seat,
 * and a write's true outcome reaches the filters that need it. The guard stops waiting in two
 * cases, and the outcome is then unknown:
 *
 * <ul>
 *   <li>No filter needs the outcome, the call's metastore has failed a health check since, and a metastore answers
 *       now. The reply may never come, and others can use the seat.
 *   <li>There are more such calls than slots. The oldest go first, and writes that a filter awaits go last.
 * </ul>
 */
final class ConnectionSlots {
    private final int limit;
    private final UpstreamAddresses metastores;
    private final AtomicInteger taken = new AtomicInteger();
    private final Map<Slot, ClientSession> sessions = new ConcurrentHashMap<>();

    /** The oldest abandoned call is first. Only {@link #sweep} uses this list. */
    private final List<Slot> abandoned = new ArrayList<>();

    private volatile int abandonedCalls;

    ConnectionSlots(int limit, UpstreamAddresses metastores) {
        this.limit = limit;
        this.metastores = metastores;
    }

    final class Slot implements AutoCloseable {
        private final AtomicBoolean held = new AtomicBoolean(true);

        void serves(ClientSession session) {
            sessions.put(this, session);
        }

        private void free() {
            if (held.getAndSet(false)) {
                taken.decrementAndGet();
            }
        }

        @Override
        public void close() {
            sessions.remove(this);
            free();
        }
    }

    /** Takes a slot whether or not there is room. */
    Slot take() {
        Slot slot = new Slot();
        taken.incrementAndGet();
        return slot;
    }

    boolean allTaken() {
        return taken.get() >= limit;
    }

    int taken() {
        return taken.get();
    }

    int abandonedCalls() {
        return abandonedCalls;
    }

    synchronized void sweep() {
        sessions.forEach((slot, session) -> {
            if (slot.held.get() && session.isInCall() && session.clientHasLeft()) {
                abandoned.add(slot);
                slot.free();
            }
        });
        if (metastores.anyIsHealthy()) {
            giveUp(0, session -> !session.outcomeIsAwaited() && session.metastoreHasFailedCheck());
        }
        abandoned.removeIf(slot -> !sessions.containsKey(slot));
        giveUp(limit, session -> !session.outcomeIsAwaited());
        giveUp(limit, session -> true);
        abandonedCalls = abandoned.size();
    }

    /** Ends matching sessions, oldest first, until at most {@code keep} abandoned calls are left. */
    private void giveUp(int keep, Predicate<ClientSession> matches) {
        for (Iterator<Slot> slots = abandoned.iterator(); slots.hasNext() && abandoned.size() > keep; ) {
            ClientSession session = sessions.get(slots.next());
            if (session != null && matches.test(session)) {
                session.giveUp();
                slots.remove();
            }
        }
    }
}
