package io.hmsguard.schema;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.FeaturePolicy;
import io.hmsguard.policy.Mode;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.PolicySection;
import io.hmsguard.policy.RuleReader;
import io.hmsguard.policy.RuleSet;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The policy's {@code schemas} section. */
public record SchemaPolicy(List<Location> roots, Duration recheck, long warnLiteralLength, RuleSet<Requirements> rules)
        implements FeaturePolicy {
    public static final PolicySection<SchemaPolicy> SECTION =
            new PolicySection<>("schemas", 2, SchemaPolicy.class, SchemaPolicy::read);

    private static final Requirements BUILT_IN =
            new Requirements(RuleSet.DEFAULT_RULE, Mode.ENFORCE, false, Compatibility.NONE, false);

    /**
     * What one rule, or the section's defaults, ask for.
     *
     * @param setsInline whether the rule has its own {@code inline}, which holds even while the rule is on trial
     */
    public record Requirements(
            String rule, Mode mode, boolean inline, Compatibility compatibility, boolean setsInline) {
        /** Returns a name that differs from a partition rule's, for incidents and metrics. */
        public String label() {
            return "schemas:" + rule;
        }

        public boolean observes() {
            return mode == Mode.OBSERVE;
        }

        private boolean checksChanges() {
            return compatibility != Compatibility.NONE;
        }
    }

    private static SchemaPolicy read(YamlSection section, Mode mode, Consumer<Location> fileSystemCheck) {
        List<Location> roots =
                section.isEmptyList("roots") ? List.of() : section.list("roots", text -> root(text, fileSystemCheck));
        Requirements defaults = requirements(section, RuleSet.DEFAULT_RULE, mode, BUILT_IN);
        RuleSet<Requirements> rules = RuleSet.read(section, defaults, Set.of(RuleSet.DEFAULT_RULE), (keys, name) -> {
            Optional<Mode> ownMode = Mode.read(keys);
            return PolicyRule.of(
                    RuleReader.match(keys), ownMode, requirements(keys, name, ownMode.orElse(mode), defaults));
        });
        boolean inlines = defaults.inline()
                || rules.stream().anyMatch(rule -> rule.values().inline());
        if (inlines && (!section.has("roots") || section.isEmptyList("roots"))) {
            section.problem("roots", "missing, so \"inline\" would do nothing; list the folders that hold the schemas");
        }
        return new SchemaPolicy(
                roots,
                section.value("recheck", Values::duration, Duration.ofSeconds(10)),
                section.value("warn-literal-length", Values::limit, 4000L),
                rules);
    }

    private static Requirements requirements(YamlSection keys, String rule, Mode mode, Requirements inherited) {
        return new Requirements(
                rule,
                mode,
                keys.value("inline", Values::bool, inherited.inline()),
                keys.value("compatibility", Values.oneOf(Compatibility.class), inherited.compatibility()),
                keys.has("inline"));
    }

    /** The error does not quote the text, which may hold a password. */
    private static Location root(String text, Consumer<Location> check) {
        Location folder = Location.parse(text)
                .filter(root -> !text.matches("(?s).*([*?,]|\\s(/|\\w+:/)).*"))
                .orElseThrow(() -> new IllegalArgumentException("not a folder; write one absolute path or URL with no"
                        + " wildcard or password, like hdfs://prod/schemas/, and several as a list"));
        check.accept(folder);
        return folder;
    }

    public boolean inlines(TableName table, Caller caller) {
        return rules.matching(match -> match.matches(table, caller)).stream()
                .filter(rule -> !rule.trial() || rule.values().setsInline)
                .findFirst()
                .orElseThrow()
                .values()
                .inline;
    }

    /** Returns the requirements that a change is checked against: those on trial, and last those in force. */
    public List<Requirements> gatesFor(TableName table, Caller caller) {
        return rules.matching(match -> match.matches(table, caller)).stream()
                .map(PolicyRule::values)
                .filter(Requirements::checksChanges)
                .toList();
    }

    /** Returns whether some caller's changes to the table may be checked. */
    public boolean mayGate(TableName table) {
        return rules.defaults().checksChanges()
                || rules.stream()
                        .anyMatch(rule ->
                                rule.values().checksChanges() && rule.match().covers(table));
    }

    /** Returns the compatibility for a change that no known caller made. */
    public Compatibility compatibilityOf(TableName table) {
        return rules.inForce(match -> match.alwaysMatches(table)).compatibility;
    }

    /** Returns whether the section asks for anything, since schema histories are kept only then. */
    public boolean isUsed() {
        return !roots.isEmpty() || !rules.isEmpty() || rules.defaults().checksChanges();
    }
}
