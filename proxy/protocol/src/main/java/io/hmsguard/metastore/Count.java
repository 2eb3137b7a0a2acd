package io.hmsguard.metastore;

import com.google.common.math.LongMath;

/** What is known of a number of partitions. A probe stops as soon as it can decide, so this is often a range. */
public record Count(long atLeast, long atMost) {
    public static final long UNBOUNDED = Long.MAX_VALUE;
    public static final Count UNKNOWN = new Count(0, UNBOUNDED);

    public static Count exactly(long number) {
        return new Count(number, number);
    }

    public static Count atLeast(long number) {
        return new Count(number, UNBOUNDED);
    }

    public static Count atMost(long number) {
        return new Count(0, number);
    }

    public boolean isExact() {
        return atLeast == atMost;
    }

    public boolean isWithin(long limit) {
        return atMost <= limit;
    }

    public boolean exceeds(long limit) {
        return atLeast > limit;
    }

    public boolean decides(long limit) {
        return isWithin(limit) || exceeds(limit);
    }

    /** Returns what both ranges say together. If they disagree, the table has changed, and the later one holds. */
    public Count narrowedBy(Count later) {
        Count both = new Count(Math.max(atLeast, later.atLeast), Math.min(atMost, later.atMost));
        return both.atLeast <= both.atMost ? both : later;
    }

    public Count cappedAt(long max) {
        return new Count(Math.min(atLeast, max), Math.min(atMost, max));
    }

    /** Returns the range after a write that adds and drops at most these numbers of partitions. */
    public Count after(long added, long dropped) {
        return new Count(Math.max(0, atLeast - dropped), LongMath.saturatedAdd(atMost, added));
    }
}
