package io.hmsguard.scheduler;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds how many calls one metastore serves at once without slowing much. It is not thread-safe.
 *
 * <p>Calls differ too much to compare their times, so each is compared with the usual time of its <em>shape</em>: its
 * method and the size of its reply. That is learned while few calls run. The mean of these ratios over a window of
 * calls is the <em>slowdown</em>. If n calls at once take s times as long as usual, the metastore has room for about
 * n / s, and the limit is half as much again, so that it never idles. While there is no slowdown the limit doubles.
 *
 * <p>Usual times can be too long, as when they were learned from a metastore that had just started, and a busy one never
 * has few calls. So now and then the limit is halved, for as long as that makes calls faster. The level at which it
 * stops counts as no slowdown. All means are of logarithms, so that one slow call moves them little.
 */
final class SeatLimit {
    static final int FLOOR = 4;

    private static final double TOLERATED_SLOWDOWN = 1.5;
    private static final double NO_SLOWDOWN = 1.2;

    /** A call that takes less than this is never slow, so it is added to every time. */
    private static final long NOISE_NANOS = 1_000_000;

    private static final int WINDOW_CALLS = 16;
    private static final int CHECK_WINDOW_CALLS = 32;
    private static final int WINDOWS_BETWEEN_CHECKS = 30;
    private static final long NANOS_BETWEEN_CHECKS = Duration.ofSeconds(15).toNanos();

    /** Halving the limit has helped if calls take no more than this part of their time before. */
    private static final double HELPED = 0.8;

    private record CallShape(String method, int sizeBits) {}

    private record LoadLevel(int limit, double calls, double slowdown) {}

    private final Map<CallShape, LogMean> usual = new HashMap<>();
    private int limit = FLOOR;
    private double logSlowdown;
    private @Nullable LoadLevel beforeHalving;
    private long checkedAt;
    private int windowsSinceCheck;

    private long window;
    private int samples;
    private double logSlowdownSum;
    private long callsSum;

    SeatLimit(long now) {
        checkedAt = now;
    }

    int limit() {
        return limit;
    }

    /** A call counts only in the window in which it started, because only then does it show the limit's effect. */
    long window() {
        return window;
    }

    /** Notes a finished call, and how many were running with it, itself included. */
    void record(long startWindow, String method, long bytes, long nanos, int calls, long now) {
        double logTime = Math.log((double) nanos + NOISE_NANOS);
        LogMean time = usual.computeIfAbsent(new CallShape(method, Long.numberOfLeadingZeros(bytes)), shape -> new LogMean());
        if (calls <= FLOOR + (limit == FLOOR ? MetastoreSeats.SPARE : 0)) {
            time.add(logTime);
        } else if (time.isNew()) {
            time.add(logTime - logSlowdown);
        }
        if (startWindow == window) {
            samples++;
            logSlowdownSum += logTime - time.value();
            callsSum += calls;
            if (samples >= Math.max(beforeHalving == null ? WINDOW_CALLS : CHECK_WINDOW_CALLS, calls)) {
                logSlowdown = logSlowdownSum / samples;
                LoadLevel level = new LoadLevel(limit, (double) callsSum / samples, Math.exp(logSlowdown));
                beginWindow(beforeHalving == null ? adjust(level, now) : check(beforeHalving, level, now));
            }
        }
    }

    /** A call that timed out says that the metastore is slow, although it gives no sample. */
    void timedOut() {
        beforeHalving = null;
        beginWindow(FLOOR);
    }

    private double adjust(LoadLevel level, long now) {
        if (level.calls <= FLOOR) {
            checked(now);
        } else if (++windowsSinceCheck >= WINDOWS_BETWEEN_CHECKS && now - checkedAt >= NANOS_BETWEEN_CHECKS) {
            beforeHalving = level;
            return level.calls / 2;
        }
        double room = level.calls * TOLERATED_SLOWDOWN / level.slowdown;
        if (level.slowdown > TOLERATED_SLOWDOWN) {
            return Math.min(limit, room);
        }
        return Math.max(limit, Math.min(2.0 * limit, level.slowdown < NO_SLOWDOWN ? 2 * level.calls : room));
    }

    private double check(LoadLevel before, LoadLevel level, long now) {
        boolean fewerRan = level.calls < before.calls * HELPED;
        boolean helped = fewerRan && level.slowdown < before.slowdown * HELPED;
        if (helped && limit > FLOOR) {
            beforeHalving = level;
            return level.calls / 2;
        }
        if (fewerRan) {
            usual.values().forEach(time -> time.shift(logSlowdown));
            logSlowdown = 0;
        }
        beforeHalving = null;
        checked(now);
        return helped ? limit : before.limit;
    }

    private void checked(long now) {
        checkedAt = now;
        windowsSinceCheck = 0;
    }

    private void beginWindow(double newLimit) {
        limit = (int) Math.max(FLOOR, Math.round(newLimit));
        window++;
        samples = 0;
        logSlowdownSum = 0;
        callsSum = 0;
    }
}
