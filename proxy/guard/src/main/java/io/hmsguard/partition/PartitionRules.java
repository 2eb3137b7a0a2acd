package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/** The policy in force, as it applies to one table and caller. */
record PartitionRules(
        Supplier<PartitionPolicy> policy, Set<String> catalogUsers, BiPredicate<TableName, Caller> allowedByOverride) {
    AppliedLimits limitsFor(TableName table, Caller caller) {
        AppliedLimits applied = policy.get().limitsFor(table, caller, catalogUsers);
        return allowedByOverride.test(table, caller)
                ? new AppliedLimits(applied.inForce().pacedAs(PartitionLimits.OVERRIDE), List.of())
                : applied;
    }

    boolean isImpalasCatalog(Caller caller) {
        return catalogUsers.contains(caller.user());
    }
}
