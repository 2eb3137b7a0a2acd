package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.partition.PartitionLimits.Fallback;
import io.hmsguard.partition.PartitionLimits.OverLimit;
import io.hmsguard.policy.FeaturePolicy;
import io.hmsguard.policy.Mode;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.PolicySection;
import io.hmsguard.policy.RuleMatch;
import io.hmsguard.policy.RuleReader;
import io.hmsguard.policy.RuleSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The policy's {@code partitions} section. */
public record PartitionPolicy(long maxInFlight, RuleSet<PartitionLimits> rules) implements FeaturePolicy {
    public static final PolicySection<PartitionPolicy> SECTION =
            new PolicySection<>("partitions", 1, PartitionPolicy.class, (keys, mode, check) -> read(keys, mode));

    private static final long DEFAULT_MAX_IN_FLIGHT = 50_000;
    private static final int MAX_MESSAGE_LENGTH = 1000;

    private static PartitionPolicy read(YamlSection section, Mode mode) {
        PartitionLimits defaults = limits(section, RuleSet.DEFAULT_RULE, mode, PartitionLimits.BUILT_IN);
        return new PartitionPolicy(
                section.value("max-in-flight", Values::limit, DEFAULT_MAX_IN_FLIGHT),
                RuleSet.read(section, defaults, Set.of(RuleSet.DEFAULT_RULE), (keys, name) -> {
                    RuleMatch match = RuleReader.match(keys);
                    Optional<Mode> ownMode = Mode.read(keys);
                    return PolicyRule.of(match, ownMode, limits(keys, name, ownMode.orElse(mode), defaults));
                }));
    }

    private static PartitionLimits limits(YamlSection keys, String rule, Mode mode, PartitionLimits inherited) {
        return new PartitionLimits(
                rule,
                mode,
                keys.value("max-partitions", Values::limit, inherited.maxPartitions()),
                keys.value("max-names", Values::limit, inherited.maxNames()),
                keys.value("window", Values::duration, inherited.window()),
                keys.value("over-limit", Values.oneOf(OverLimit.class), inherited.overLimit()),
                keys.value("probe-timeout", Values::duration, inherited.probeTimeout()),
                keys.value("on-probe-failure", Values.oneOf(Fallback.class), inherited.onProbeFailure()),
                keys.value("uncountable", Values.oneOf(Fallback.class), inherited.uncountable()),
                keys.prose("message", text -> RuleReader.line(text, MAX_MESSAGE_LENGTH))
                        .orElse(inherited.message()));
    }

    public PartitionLimits defaults() {
        return rules.defaults();
    }

    /** Impala's catalog must load whole tables, so its users are paced by any rule that does not name them. */
    public AppliedLimits limitsFor(TableName table, Caller caller, Set<String> catalogUsers) {
        boolean catalog = catalogUsers.contains(caller.user());
        List<PartitionLimits> limits = rules.matching(match -> match.matches(table, caller)).stream()
                .map(rule -> catalog && rule.match().users().isEmpty()
                        ? rule.values().paced()
                        : rule.values())
                .toList();
        return new AppliedLimits(limits.get(limits.size() - 1), limits.subList(0, limits.size() - 1));
    }
}
