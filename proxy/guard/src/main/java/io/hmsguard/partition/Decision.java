package io.hmsguard.partition;

import io.hmsguard.config.Values;
import io.hmsguard.incident.Cause;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.partition.PartitionLimits.Fallback;
import org.jspecify.annotations.Nullable;

/**
 * What a rule does with a listing of a given size. It needs no metastore, so live calls, {@code explain} and {@code
 * replay} all decide here.
 *
 * @param cause what is wrong with the listing, even if it is served; null if nothing is
 */
public record Decision(Action action, @Nullable Cause cause, PartitionLimits limits) {
    public enum Action {
        SERVED,
        PACED,
        /** The listing is served only because its rule is in observe mode. */
        WOULD_REFUSE,
        REFUSED,
        /** The known range of sizes lies on both sides of the limit. This never happens to a live call. */
        UNKNOWN
    }

    /** How a listing's size came to be known. */
    public enum Basis {
        COUNTED,
        /** The size is that of the whole query, which fetches batches of names. */
        ADDED_UP,
        PROBE_FAILED,
        /** This metastore version cannot count such a call. */
        UNCOUNTABLE,
        /** The metastore objects to the probe, so it will object to the call: no such table, or a bad filter. */
        INVALID_CALL
    }

    /** Returns the decision of the enforced rule, unless that serves the listing and an observed rule would refuse it. */
    public static Decision of(AppliedLimits applied, ListingUnit unit, Count size, Basis basis) {
        Decision inForce = of(applied.inForce(), unit, size, basis);
        return applied.trials().stream()
                .filter(trial -> inForce.action == Action.SERVED || inForce.action == Action.PACED)
                .map(trial -> of(trial, unit, size, basis))
                .filter(tried -> tried.action == Action.WOULD_REFUSE)
                .findFirst()
                .orElse(inForce);
    }

    static Decision of(PartitionLimits limits, ListingUnit unit, Count size, Basis basis) {
        long limit = limits.limitOn(unit);
        Cause cause =
                switch (basis) {
                    case COUNTED -> size.exceeds(limit) ? Cause.OVER_LIMIT : null;
                    case ADDED_UP -> size.exceeds(limit) ? Cause.OVER_BUDGET : null;
                    case PROBE_FAILED -> Cause.PROBE_FAILED;
                    case UNCOUNTABLE -> limit == Values.UNLIMITED ? null : Cause.UNCOUNTABLE;
                    case INVALID_CALL -> null;
                };
        Action action;
        if (limits.paces()) {
            boolean large = cause != null && cause != Cause.UNCOUNTABLE;
            action = large && unit == ListingUnit.PARTITIONS && !limits.observes() ? Action.PACED : Action.SERVED;
        } else if (cause == null) {
            action = basis == Basis.INVALID_CALL || size.isWithin(limit) ? Action.SERVED : Action.UNKNOWN;
        } else if ((cause == Cause.PROBE_FAILED && limits.onProbeFailure() == Fallback.FORWARD)
                || (cause == Cause.UNCOUNTABLE && limits.uncountable() == Fallback.FORWARD)) {
            action = Action.SERVED;
        } else {
            action = limits.observes() ? Action.WOULD_REFUSE : Action.REFUSED;
        }
        return new Decision(action, cause, limits);
    }
}
