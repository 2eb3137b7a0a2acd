package io.hmsguard.scheduler;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds how many seats one metastore can fill without slowing much. It is not thread-safe.
 *
 * <p>Calls differ too much to compare their times, so each is compared with the usual time of its <em>shape</em>: its
 * method and the size of its reply. That is learned while few calls run. The mean of these ratios over a window of
 * calls is the <em>slowdown</em>. If calls take s times as long while n seats are taken, the metastore has room for about
 * n / s, and the limit is half as much again, so that it never idles. While there is no slowdown the limit doubles.
 *
 * <p>Usual times can be too long, as when they were learned beside large reads or from a metastore that had just
 * started. When calls are much faster than usual, the limit stays at its floor until their times are learned again. A busy metastore never
 * has few calls, so now and then the limit is also halved, for as long as that makes calls faster. The level at which it
 * stops counts as no slowdown. That check comes at once when most calls have a shape that was first seen among many
 * others, since its usual time is then a guess. All means are of logarithms, so that one slow call moves them little.
 */
final class SeatLimit {
    static final int FLOOR = 4;

    private static final double TOLERATED_SLOWDOWN = 1.5;
    private static final double NO_SLOWDOWN = 1.2;
    private static final double MUCH_FASTER = 2;

    /** A call that takes less than this is never slow, so it is added to every time. */
    private static final long NOISE_NANOS = 1_000_000;

    private static final int WINDOW_CALLS = 16;
    private static final int CHECK_WINDOW_CALLS = 32;
    private static final int WINDOWS_BETWEEN_CHECKS = 30;
    private static final long NANOS_BETWEEN_CHECKS = Duration.ofSeconds(15).toNanos();

    /** Halving the limit has helped if calls take no more than this part of their time before. */
    private static final double HELPED = 0.8;

    private record CallShape(String method, int sizeBits) {}

    private record LoadLevel(int limit, double taken, double slowdown) {}

    private final Map<CallShape, LogMean> usual = new HashMap<>();
    private final Set<CallShape> guessed = new HashSet<>();
    private int limit = FLOOR;
    private double logSlowdown;
    private @Nullable LoadLevel beforeHalving;
    private long checkedAt;
    private int windowsSinceCheck;

    private long window;
    private int samples;
    private int guessedSamples;
    private double logSlowdownSum;
    private long takenSum;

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

    /** Notes a finished call, and how many seats were taken while it ran, its own included. */
    void record(long startWindow, String method, long bytes, long nanos, int taken, long now) {
        double logTime = Math.log((double) nanos + NOISE_NANOS);
        CallShape shape = new CallShape(method, Long.numberOfLeadingZeros(bytes));
        LogMean time = usual.computeIfAbsent(shape, first -> new LogMean());
        if (taken <= FLOOR + (limit == FLOOR ? MetastoreSeats.SPARE : 0)) {
            time.add(logTime);
        } else if (time.isNew()) {
            time.add(logTime - logSlowdown);
            guessed.add(shape);
        }
        if (startWindow == window) {
            samples++;
            guessedSamples += guessed.contains(shape) ? 1 : 0;
            logSlowdownSum += logTime - time.value();
            takenSum += taken;
            if (samples >= Math.max(beforeHalving == null ? WINDOW_CALLS : CHECK_WINDOW_CALLS, taken)) {
                logSlowdown = logSlowdownSum / samples;
                LoadLevel level = new LoadLevel(limit, (double) takenSum / samples, Math.exp(logSlowdown));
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
        if (level.taken <= FLOOR) {
            checked(now);
        } else if ((++windowsSinceCheck >= WINDOWS_BETWEEN_CHECKS && now - checkedAt >= NANOS_BETWEEN_CHECKS)
                || guessedSamples > samples / 2) {
            beforeHalving = level;
            return level.taken / 2;
        }
        if (level.slowdown < 1 / (limit == FLOOR ? NO_SLOWDOWN : MUCH_FASTER)) {
            return FLOOR;
        }
        double room = level.taken * TOLERATED_SLOWDOWN / level.slowdown;
        if (level.slowdown > TOLERATED_SLOWDOWN) {
            return Math.min(limit, room);
        }
        return Math.max(limit, Math.min(2.0 * limit, level.slowdown < NO_SLOWDOWN ? 2 * level.taken : room));
    }

    private double check(LoadLevel before, LoadLevel level, long now) {
        boolean fewerRan = level.taken < before.taken * HELPED;
        boolean helped = fewerRan && level.slowdown < before.slowdown * HELPED;
        if (helped && limit > FLOOR) {
            beforeHalving = level;
            return level.taken / 2;
        }
        if (fewerRan) {
            usual.values().forEach(time -> time.shift(logSlowdown));
            logSlowdown = 0;
        }
        beforeHalving = null;
        guessed.clear();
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
        guessedSamples = 0;
        logSlowdownSum = 0;
        takenSum = 0;
    }
}
