package io.hmsguard.load;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.policy.FeaturePolicy;
import io.hmsguard.policy.Mode;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.PolicySection;
import io.hmsguard.policy.RuleMatch;
import io.hmsguard.policy.RuleReader;
import io.hmsguard.policy.RuleSet;
import io.hmsguard.relay.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The policy's {@code load} section. */
public record LoadPolicy(long maxBytesInFlight, Duration maxWait, RuleSet<LoadRule> rules) implements FeaturePolicy {
    public static final PolicySection<LoadPolicy> SECTION =
            new PolicySection<>("load", 2, LoadPolicy.class, (keys, mode, check) -> read(keys, mode));

    private static final long DEFAULT_MAX_BYTES = 64 << 20;
    private static final long LEAST_MAX_BYTES = 1 << 20;
    private static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(60);

    /** Batches of a few hundred ordinary partitions are the cheapest, and larger ones hold a seat for longer. */
    private static final long LARGEST_BATCH_BYTES = 4 << 20;

    private static LoadPolicy read(YamlSection section, Mode policyMode) {
        Mode mode = Mode.read(section).orElse(policyMode);
        LoadRule defaults = rule(
                section,
                RuleSet.DEFAULT_RULE,
                mode,
                new LoadRule("", mode, LoadRule.Priority.NORMAL, Values.UNLIMITED, Values.UNLIMITED));
        return new LoadPolicy(
                section.value("max-bytes-in-flight", LoadPolicy::bytes, DEFAULT_MAX_BYTES),
                section.value("max-wait", Values::duration, DEFAULT_MAX_WAIT),
                RuleSet.read(section, defaults, Set.of(RuleSet.DEFAULT_RULE), (keys, name) -> {
                    RuleMatch match = RuleReader.match(keys);
                    Optional<Mode> ownMode = Mode.read(keys);
                    return PolicyRule.of(match, ownMode, rule(keys, name, ownMode.orElse(mode), defaults));
                }));
    }

    private static LoadRule rule(YamlSection keys, String name, Mode mode, LoadRule inherited) {
        return new LoadRule(
                name,
                mode,
                keys.value("priority", Values.oneOf(LoadRule.Priority.class), inherited.priority()),
                keys.value("max-rate", Values::limit, inherited.maxRate()),
                keys.value("max-connections", Values::limit, inherited.maxConnections()));
    }

    private static long bytes(String text) {
        long bytes = text.equalsIgnoreCase("unlimited") ? Values.UNLIMITED : Values.bytes(text);
        if (bytes < LEAST_MAX_BYTES) {
            throw new IllegalArgumentException(
                    Values.quote(text) + " is too little; write at least 1MB, or an eighth of the metastore's heap");
        }
        return bytes;
    }

    /** Returns the rules on trial, and last the one in force. A rule with tables matches no call that names none. */
    public List<LoadRule> rulesFor(TableName table, Caller caller) {
        return rules
                .matching(match ->
                        match.matches(table, caller) && (match.tables().isEmpty() || !table.equals(TableName.NONE)))
                .stream()
                .map(PolicyRule::values)
                .toList();
    }

    /** Most policies have no rule, and then the call is not even parsed. */
    List<LoadRule> rulesFor(Call call, Connection connection) {
        return rules.isEmpty() ? List.of(rules.defaults()) : rulesFor(tableOf(call), connection.caller());
    }

    LoadRule ruleFor(Call call, Connection connection) {
        List<LoadRule> matching = rulesFor(call, connection);
        return matching.get(matching.size() - 1);
    }

    static TableName tableOf(Call call) {
        return call.table().map(TableRef::name).orElse(TableName.NONE);
    }

    boolean limitsBytes() {
        return maxBytesInFlight != Values.UNLIMITED;
    }

    /** A read that costs more than this is split. A smaller one can run beside its like, and is faster whole. */
    long largestWholeRead() {
        return limitsBytes() ? maxBytesInFlight / 2 : Values.UNLIMITED;
    }

    long batchBytes() {
        return Math.min(LARGEST_BATCH_BYTES, maxBytesInFlight / 16);
    }
}
