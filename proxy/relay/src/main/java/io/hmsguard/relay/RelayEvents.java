package io.hmsguard.relay;

import com.codahale.metrics.Timer;
import com.google.common.base.Ticker;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.wire.WireException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Turns what happens to sessions into metrics and log lines, neither of which a client can flood. */
final class RelayEvents {
    /** Why the guard closes a client's connection, beside the faults of {@link WireException.FaultKind}. */
    enum Closure {
        WRONG_PROTOCOL,
        NOT_AUTHENTICATED,
        STALLED,
        IDLE,
        TOO_MANY_CONNECTIONS,
        INTERNAL_ERROR
    }

    /** Hive 4.1 has fewer than 300 methods. */
    private static final int MAX_METHOD_LABELS = 512;

    private final Metrics metrics;
    private final Map<String, Timer> timers = new ConcurrentHashMap<>();
    private final Timer otherMethods;
    private final ThrottledLog clientLog;
    private final ThrottledLog upstreamLog;

    RelayEvents(Metrics metrics, Ticker ticker) {
        this.metrics = metrics;
        this.otherMethods = metrics.timer(RelayMetrics.CALL_SECONDS, "other");
        this.clientLog = new ThrottledLog(Relay.class, ticker);
        this.upstreamLog = new ThrottledLog(Relay.class, ticker);
        metrics.declare(RelayMetrics.CLIENT_ERRORS, Closure.values());
        metrics.declare(RelayMetrics.CLIENT_ERRORS, WireException.FaultKind.values());
        metrics.declare(RelayMetrics.UPSTREAM_ERRORS, ConnectionException.FailureKind.values());
    }

    /** A method gets a label of its own only when a reply shows that it exists. */
    void called(String method, Outcome outcome, long nanos) {
        Timer timer = timers.get(method);
        if (timer == null) {
            boolean exists = outcome == Outcome.SUCCESS || outcome == Outcome.DECLARED_ERROR;
            timer = exists && timers.size() < MAX_METHOD_LABELS
                    ? timers.computeIfAbsent(method, name -> metrics.timer(RelayMetrics.CALL_SECONDS, name))
                    : otherMethods;
        }
        timer.update(nanos, TimeUnit.NANOSECONDS);
    }

    void closedIdle() {
        metrics.counter(RelayMetrics.CLIENT_ERRORS, Closure.IDLE).mark();
    }

    void closed(Caller caller, Enum<?> cause, String explanation) {
        metrics.counter(RelayMetrics.CLIENT_ERRORS, cause).mark();
        clientLog.warn("Closed the connection from " + caller.addressText() + ": " + explanation);
    }

    void failed(Throwable failure) {
        metrics.counter(RelayMetrics.CLIENT_ERRORS, Closure.INTERNAL_ERROR).mark();
        clientLog.error("A connection failed", failure);
    }

    void lostMetastore(Caller caller, ConnectionException failure) {
        metrics.counter(RelayMetrics.UPSTREAM_ERRORS, failure.kind()).mark();
        upstreamLog.warn("Closed the connection from " + caller.addressText() + ": " + failure.getMessage());
    }
}
