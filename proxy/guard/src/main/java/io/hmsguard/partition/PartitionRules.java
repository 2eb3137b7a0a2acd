package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import java.util.Set;
import java.util.function.Supplier;

/** The policy in force, as it applies to one table and caller. */
record PartitionRules(Supplier<PartitionPolicy> policy, Set<String> catalogUsers) {
    AppliedLimits limitsFor(TableName table, Caller caller) {
        return policy.get().limitsFor(table, caller, catalogUsers);
    }

    boolean isImpalasCatalog(Caller caller) {
        return catalogUsers.contains(caller.user());
    }
}
