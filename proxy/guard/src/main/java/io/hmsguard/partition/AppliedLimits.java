package io.hmsguard.partition;

import java.util.List;
import java.util.stream.Stream;

/** The limits that decide a call, and those of rules on trial, which only record what they would have decided. */
public record AppliedLimits(PartitionLimits inForce, List<PartitionLimits> trials) {
    Stream<PartitionLimits> all() {
        return Stream.concat(Stream.of(inForce), trials.stream());
    }
}
