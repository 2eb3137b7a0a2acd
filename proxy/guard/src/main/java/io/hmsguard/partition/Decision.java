package io.hmsguard.partition;

import io.hmsguard.config.Values;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingMethod.Unit;
import io.hmsguard.policy.PartitionLimits;
import io.hmsguard.policy.Policy;

/** What a policy would do with a listing of a given size, and by which rule. It needs no metastore. */
public record Decision(Result result, PartitionLimits limits) {
    /** The guard's verdict, or that what is known of the size cannot decide. */
    public enum Result {
        SERVED,
        PACED,
        WOULD_REFUSE,
        REFUSED,
        UNKNOWN
    }

    public static Decision of(Policy.Ruling ruling, Unit unit, Count size, boolean uncountable) {
        Decision inForce = under(ruling.inForce(), unit, size, uncountable);
        if (inForce.result == Result.SERVED || inForce.result == Result.PACED) {
            for (PartitionLimits trial : ruling.trials()) {
                Decision tried = under(trial, unit, size, uncountable);
                if (tried.result == Result.WOULD_REFUSE) {
                    return tried;
                }
            }
        }
        return inForce;
    }

    private static Decision under(PartitionLimits limits, Unit unit, Count size, boolean uncountable) {
        long limit = limits.limitOn(unit);
        Result refusal = limits.observes() ? Result.WOULD_REFUSE : Result.REFUSED;
        Result result;
        if (limits.paces()) {
            result = size.exceeds(limit) && unit == Unit.PARTITIONS && !limits.observes() && !uncountable
                    ? Result.PACED
                    : Result.SERVED;
        } else if (uncountable && limit != Values.UNLIMITED) {
            result = limits.uncountable() == PartitionLimits.Fallback.REJECT ? refusal : Result.SERVED;
        } else {
            result = size.isWithin(limit) ? Result.SERVED : size.exceeds(limit) ? refusal : Result.UNKNOWN;
        }
        return new Decision(result, limits);
    }
}
