package io.hmsguard.relay;

import com.google.common.base.Ticker;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Enforces the deadlines of all open links. Its owner calls {@link #sweep} several times a second. */
public final class DeadlineTimer {
    private final Set<TimedSocket> links = ConcurrentHashMap.newKeySet();
    private final Ticker ticker;
    private final long origin;

    public DeadlineTimer(Ticker ticker) {
        this.ticker = ticker;
        this.origin = ticker.read();
    }

    public void sweep() {
        long now = now();
        links.forEach(link -> link.closeIfOverdue(now));
    }

    /** Returns nanoseconds since the timer was created, so that deadlines can be compared without overflow. */
    long now() {
        return ticker.read() - origin;
    }

    void watch(TimedSocket link) {
        links.add(link);
    }

    void forget(TimedSocket link) {
        links.remove(link);
    }

    void closeAll() {
        links.forEach(TimedSocket::close);
    }
}
