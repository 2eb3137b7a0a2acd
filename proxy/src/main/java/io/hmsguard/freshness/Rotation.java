package io.hmsguard.freshness;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.time.Duration;

/** One sweep's share of what is too much to check each time. The shares of a day's sweeps add up to all of it. */
record Rotation(long shares, long turn) {
    static final Rotation ALL = new Rotation(1, 0);
    static final Rotation NONE = new Rotation(1, -1);

    /** The turn goes by the time, so that a guard that is often restarted does not keep checking the same share. */
    static Rotation of(long count, int smallestShare, Duration interval, long nowMillis) {
        long millis = Math.max(1, interval.toMillis());
        long sweepsPerDay = Duration.ofDays(1).toMillis() / millis;
        long shares = Math.max(1, Math.min(sweepsPerDay, LongMath.divide(count, smallestShare, RoundingMode.UP)));
        return new Rotation(shares, nowMillis / millis % shares);
    }

    boolean includes(long hash) {
        return Math.floorMod(hash, shares) == turn;
    }
}
