package io.hmsguard.freshness;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.time.Duration;

/** One sweep's share of what is too much to check each time. The shares of a day's sweeps add up to all of it. */
record SweepSample(long shares, long turn) {
    static final SweepSample ALL = new SweepSample(1, 0);
    static final SweepSample NONE = new SweepSample(1, -1);

    /** The turn depends on the time, so that a guard that often restarts does not keep checking the same share. */
    static SweepSample of(long count, int smallestShare, Duration interval, long nowMillis) {
        long millis = Math.max(1, interval.toMillis());
        long sweepsPerDay = Duration.ofDays(1).toMillis() / millis;
        long shares = Math.max(1, Math.min(sweepsPerDay, LongMath.divide(count, smallestShare, RoundingMode.UP)));
        return new SweepSample(shares, nowMillis / millis % shares);
    }

    boolean includes(long hash) {
        return Math.floorMod(hash, shares) == turn;
    }
}
