package io.hmsguard.scheduler;

import io.hmsguard.config.Caller;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** What one caller has lately taken from the metastores. It is not thread-safe. */
final class CallerAccount {
    /** Rates are means over about this long. */
    private static final double MEMORY_NANOS = Duration.ofSeconds(5).toNanos();

    private static final long FORGOTTEN_AFTER_NANOS = Duration.ofSeconds(30).toNanos();

    final Caller caller;

    /** The virtual time at which a caller has had its share for all the calls that it has made. */
    static final class VirtualClock {
        long end;
    }

    /** Bulk reads queue apart, so that a commit does not wait behind them when an engine has one user for everything. */
    final VirtualClock bulk = new VirtualClock();

    final VirtualClock others = new VirtualClock();

    int waiting;

    /** How long its own small calls of each method take, which says more than everyone's do. */
    final Map<String, LogMean> methodTimes = new HashMap<>();

    private int running;
    private double calls;
    private double busyNanos;
    private long updatedAt;
    private long activeAt;

    CallerAccount(Caller caller, long now) {
        this.caller = caller;
        this.updatedAt = now;
        this.activeAt = now;
    }

    void callStarts(long now) {
        update(now);
        calls++;
        running++;
    }

    void callEnds(long now) {
        update(now);
        running--;
        activeAt = now;
    }

    boolean isForgotten(long now) {
        return running + waiting == 0 && now - activeAt > FORGOTTEN_AFTER_NANOS;
    }

    /** Returns the time that its calls have lately spent in a metastore, those that still run included. */
    double busyNanos(long now) {
        update(now);
        return busyNanos;
    }

    CallerLoad load(double busyNanosOfAll, long now) {
        double share = busyNanosOfAll == 0 ? 0 : busyNanos(now) / busyNanosOfAll;
        return new CallerLoad(caller, calls / MEMORY_NANOS * 1e9, share, running, waiting);
    }

    private void update(long now) {
        double kept = Math.exp((updatedAt - now) / MEMORY_NANOS);
        calls *= kept;
        busyNanos = busyNanos * kept + running * MEMORY_NANOS * (1 - kept);
        updatedAt = now;
    }
}
