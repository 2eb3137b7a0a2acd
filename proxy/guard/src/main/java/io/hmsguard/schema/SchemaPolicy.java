package io.hmsguard.schema;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import io.hmsguard.partition.PartitionLimits;
import io.hmsguard.partition.PartitionLimits.Mode;
import io.hmsguard.policy.RuleMatch;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The policy's {@code schemas} section. */
public record SchemaPolicy(
        List<Location> roots, Duration recheck, long warnLiteralLength, Terms defaults, List<Rule> rules) {
    public static final SchemaPolicy BUILT_IN = new SchemaPolicy(
            List.of(),
            Duration.ofSeconds(10),
            4000,
            new Terms(PartitionLimits.DEFAULT_RULE, Mode.ENFORCE, false, Compatibility.NONE),
            List.of());

    /** What one rule, or the section's defaults, ask for. */
    public record Terms(String rule, Mode mode, boolean inline, Compatibility compatibility) {
        /** Tells it from a partition rule of the same name, in incidents and metrics. */
        public String label() {
            return "schemas:" + rule;
        }

        public boolean observes() {
            return mode == Mode.OBSERVE;
        }
    }

    /**
     * One rule.
     *
     * @param trial whether it has its own {@code mode: observe}, so that matching goes on past it
     * @param setsInline whether it has its own {@code inline}, which holds even in a trial
     */
    public record Rule(RuleMatch match, Terms terms, boolean trial, boolean setsInline) {}

    public boolean inlines(TableName table, Caller caller) {
        return first(rule -> rule.match.matches(table, caller) && (!rule.trial || rule.setsInline)).inline;
    }

    /** The terms that judge a change: those on trial, and last the ones in force. None has {@code none}. */
    public List<Terms> gatesFor(TableName table, Caller caller) {
        Stream<Terms> trials = rules.stream()
                .filter(rule -> rule.match.matches(table, caller))
                .takeWhile(Rule::trial)
                .map(Rule::terms);
        return Stream.concat(trials, Stream.of(first(rule -> !rule.trial && rule.match.matches(table, caller))))
                .filter(terms -> terms.compatibility != Compatibility.NONE)
                .toList();
    }

    /** Whether some caller's changes to it may be judged. */
    public boolean mayGate(TableName table) {
        return defaults.compatibility != Compatibility.NONE
                || rules.stream()
                        .anyMatch(rule -> rule.terms.compatibility != Compatibility.NONE && rule.match.covers(table));
    }

    /** For a change that no known caller made. */
    public Compatibility compatibilityOf(TableName table) {
        return first(rule -> !rule.trial && rule.match.alwaysMatches(table)).compatibility;
    }

    /** Whether there is any reason to keep histories. */
    public boolean isUsed() {
        return !roots.isEmpty() || !rules.isEmpty() || defaults.compatibility != Compatibility.NONE;
    }

    private Terms first(Predicate<Rule> test) {
        return rules.stream().filter(test).findFirst().map(Rule::terms).orElse(defaults);
    }
}
