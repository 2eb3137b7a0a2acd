package io.hmsguard.policy;

import io.hmsguard.config.Caller;
import io.hmsguard.freshness.FreshnessPolicy;
import io.hmsguard.metastore.TableName;
import io.hmsguard.partition.PartitionLimits;
import io.hmsguard.schema.SchemaPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The policy in a file. Immutable: a reload makes a new one. */
public record Policy(
        PartitionLimits defaults, long maxInFlight, List<Rule> rules, SchemaPolicy schemas, FreshnessPolicy freshness) {
    /** What applies with no policy file. */
    public static final Policy BUILT_IN = new Policy(
            PartitionLimits.BUILT_IN, 50_000, List.of(), SchemaPolicy.BUILT_IN, new FreshnessPolicy(List.of()));

    /**
     * One rule.
     *
     * @param trial whether the rule has its own {@code mode: observe}, so that matching goes on past it
     */
    public record Rule(RuleMatch match, PartitionLimits limits, boolean trial) {}

    /** The limits that decide a call, and those that only record what they would have decided. */
    public record Ruling(PartitionLimits inForce, List<PartitionLimits> trials) {}

    public boolean usesGroups() {
        return Stream.concat(
                        rules.stream().map(Rule::match),
                        schemas.rules().stream().map(SchemaPolicy.Rule::match))
                .anyMatch(match -> !match.groups().isEmpty());
    }

    /** Impala's catalog must load whole tables, so its users are paced by any rule that does not name them. */
    public Ruling rulingFor(TableName table, Caller caller, Set<String> catalogUsers) {
        boolean catalog = catalogUsers.contains(caller.user());
        List<PartitionLimits> trials = new ArrayList<>();
        for (Rule rule : rules) {
            if (rule.match.matches(table, caller)) {
                PartitionLimits limits = catalog && rule.match.users().isEmpty() ? rule.limits.paced() : rule.limits;
                if (!rule.trial) {
                    return new Ruling(limits, trials);
                }
                trials.add(limits);
            }
        }
        return new Ruling(catalog ? defaults.paced() : defaults, trials);
    }
}
