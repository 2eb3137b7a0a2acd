package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.Policy;
import java.util.Set;
import java.util.function.Supplier;

/** The policy in force, as it applies to one table and caller. */
record PartitionRules(Supplier<Policy> policy, Set<String> catalogUsers) {
    Policy.Ruling rulingFor(TableName table, Caller caller) {
        return policy.get().rulingFor(table, caller, catalogUsers);
    }

    boolean isImpalasCatalog(Caller caller) {
        return catalogUsers.contains(caller.user());
    }
}
