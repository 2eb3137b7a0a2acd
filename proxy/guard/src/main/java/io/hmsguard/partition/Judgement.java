package io.hmsguard.partition;

import io.hmsguard.incident.Cause;
import io.hmsguard.metastore.Count;
import io.hmsguard.policy.PartitionLimits;
import io.hmsguard.policy.PartitionLimits.Fallback;
import org.jspecify.annotations.Nullable;

/**
 * How one call stands under one rule.
 *
 * @param cause what is wrong with it, if anything
 * @param size the call's own size
 * @param scan for a batch of names, the size of the scan that it is part of; else null
 * @param retry whether it repeats a batch that was refused
 * @param detail why its size is unknown, if it is
 */
record Judgement(
        PartitionLimits limits,
        @Nullable Cause cause,
        Count size,
        @Nullable Count scan,
        boolean retry,
        String detail) {

    static Judgement of(PartitionLimits limits, @Nullable Cause cause, Count size) {
        return new Judgement(limits, cause, size, null, false, "");
    }

    /** Whether the rule refuses the call, or would if it were enforced. */
    boolean refuses() {
        if (cause == null || limits.paces()) {
            return false;
        }
        return switch (cause) {
            case PROBE_FAILED -> limits.onProbeFailure() == Fallback.REJECT;
            case UNCOUNTABLE -> limits.uncountable() == Fallback.REJECT;
            default -> true;
        };
    }

    boolean sizeIsUnknown() {
        return cause == Cause.PROBE_FAILED || cause == Cause.UNCOUNTABLE;
    }

    /** The number that the limit applies to. */
    Count judgedSize() {
        return scan != null ? scan : size;
    }
}
