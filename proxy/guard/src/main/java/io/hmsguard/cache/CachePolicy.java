package io.hmsguard.cache;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.FeaturePolicy;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.PolicySection;
import io.hmsguard.policy.RuleReader;
import io.hmsguard.policy.RuleSet;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** The policy's {@code cache} section. */
public record CachePolicy(RuleSet<CacheRule> rules) implements FeaturePolicy {
    public static final PolicySection<CachePolicy> SECTION =
            new PolicySection<>("cache", 2, CachePolicy.class, (keys, mode, check) -> read(keys));

    private static final CacheRule BUILT_IN =
            new CacheRule(RuleSet.DEFAULT_RULE, false, Duration.ZERO, Duration.ofMinutes(5));

    private static CachePolicy read(YamlSection section) {
        CacheRule defaults = rule(section, RuleSet.DEFAULT_RULE, false, BUILT_IN);
        return new CachePolicy(RuleSet.read(
                section,
                defaults,
                Set.of(RuleSet.DEFAULT_RULE),
                (keys, name) -> PolicyRule.of(
                        RuleReader.match(keys),
                        Optional.empty(),
                        rule(keys, name, keys.value("enabled", Values::bool, true), defaults))));
    }

    private static CacheRule rule(YamlSection keys, String name, boolean enabled, CacheRule inherited) {
        return new CacheRule(
                name,
                enabled,
                keys.value("max-staleness", Values::durationOrZero, inherited.maxStaleness()),
                keys.value("max-age", Values::duration, inherited.maxAge()));
    }

    public boolean isUsed() {
        return rules.stream().anyMatch(rule -> rule.values().enabled());
    }

    CacheRule ruleFor(TableName table, Caller caller) {
        return rules.inForce(match -> match.matches(table, caller));
    }
}
