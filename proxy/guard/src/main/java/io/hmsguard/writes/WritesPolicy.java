package io.hmsguard.writes;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.WriteTarget;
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
import java.util.stream.Collectors;

/** The policy's {@code writes} section. Nothing is denied without a rule. */
public record WritesPolicy(RuleSet<Protections> rules) implements FeaturePolicy {
    public static final PolicySection<WritesPolicy> SECTION =
            new PolicySection<>("writes", 6, WritesPolicy.class, (keys, mode, check) -> read(keys, mode));

    private static final int MAX_MESSAGE_LENGTH = 1000;

    /** What a rule can list under {@code deny}. */
    public enum Denial {
        DROP,
        TRUNCATE,
        RENAME,
        DROP_PARTITIONS,
        ALL;

        boolean covers(WriteTarget.Harm harm) {
            return switch (this) {
                case DROP -> harm == WriteTarget.Harm.DROP;
                case TRUNCATE -> harm == WriteTarget.Harm.TRUNCATE;
                case RENAME -> harm == WriteTarget.Harm.RENAME;
                case DROP_PARTITIONS -> harm == WriteTarget.Harm.DROP_PARTITIONS;
                case ALL -> true;
            };
        }
    }

    /** What one rule denies. The message is added to refusals, and may be empty. */
    public record Protections(String rule, Mode mode, List<Denial> deny, String message) {
        /** Returns a name that differs from a partition rule's, for incidents and metrics. */
        public String label() {
            return "writes:" + rule;
        }

        public boolean observes() {
            return mode == Mode.OBSERVE;
        }

        public String denyText() {
            return deny.isEmpty()
                    ? "nothing"
                    : deny.stream().map(Values::format).collect(Collectors.joining(", "));
        }

        boolean denies(WriteTarget.Harm harm) {
            return deny.stream().anyMatch(denial -> denial.covers(harm));
        }
    }

    private static WritesPolicy read(YamlSection section, Mode mode) {
        Protections defaults = new Protections(RuleSet.DEFAULT_RULE, mode, List.of(), "");
        return new WritesPolicy(RuleSet.read(section, defaults, Set.of(RuleSet.DEFAULT_RULE), (keys, name) -> {
            RuleMatch match = RuleReader.match(keys);
            Optional<Mode> ownMode = Mode.read(keys);
            List<Denial> deny = keys.isEmptyList("deny") ? List.of() : keys.list("deny", Values.oneOf(Denial.class));
            if (!keys.has("deny")) {
                keys.problem(
                        "deny", "missing; write a list such as [drop, truncate], or [] to let these callers write");
            }
            String message = keys.prose("message", text -> RuleReader.line(text, MAX_MESSAGE_LENGTH))
                    .orElse("");
            return PolicyRule.of(match, ownMode, new Protections(name, ownMode.orElse(mode), deny, message));
        }));
    }

    /** Returns the rules that deny the write: those on trial, and last the one in force. */
    List<Protections> denying(WriteTarget target, Caller caller) {
        return rules.matching(match -> match.matches(target.name(), caller)).stream()
                .map(PolicyRule::values)
                .filter(rule -> rule.denies(target.harm()))
                .toList();
    }

    /** Returns the rule that is in force for this caller and table. */
    public Protections inForce(TableName table, Caller caller) {
        return rules.inForce(match -> match.matches(table, caller));
    }

    /** Returns the rules that could keep this caller from dropping some table of the database. */
    List<Protections> guardingTablesOf(String database, Caller caller) {
        return rules.stream()
                .filter(rule ->
                        rule.match().coversSomeTableOf(database) && rule.match().matchesCaller(caller))
                .map(PolicyRule::values)
                .filter(rule -> rule.denies(WriteTarget.Harm.DROP))
                .toList();
    }

    boolean deniesAllWritesSomewhere() {
        return rules.stream().anyMatch(rule -> rule.values().deny.contains(Denial.ALL));
    }
}
