package io.hmsguard.policy;

import io.hmsguard.config.YamlSection;
import io.hmsguard.metastore.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A policy section's rules and defaults. The first matching rule that is not on trial is in force. */
public record RuleSet<T>(List<PolicyRule<T>> rules, T defaults) {
    /** Refusals and the dashboard show a section's defaults under this name. */
    public static final String DEFAULT_RULE = "default";

    /**
     * Reads the list under {@code rules}.
     *
     * @param reservedNames names that no rule may have
     * @param reader reads one rule, given its keys and its name
     */
    public static <T> RuleSet<T> read(
            YamlSection section,
            T defaults,
            Set<String> reservedNames,
            BiFunction<YamlSection, String, PolicyRule<T>> reader) {
        Set<String> takenNames = new HashSet<>(reservedNames);
        List<PolicyRule<T>> rules = new ArrayList<>();
        for (YamlSection keys : section.sections("rules")) {
            rules.add(reader.apply(keys, RuleReader.name(keys, takenNames)));
        }
        return new RuleSet<>(List.copyOf(rules), defaults);
    }

    /** Returns the matching rules on trial, and last the rule in force, which may stand for the defaults. */
    public List<PolicyRule<T>> matching(Predicate<RuleMatch> test) {
        List<PolicyRule<T>> matching = new ArrayList<>();
        for (PolicyRule<T> rule : rules) {
            if (test.test(rule.match())) {
                matching.add(rule);
                if (!rule.trial()) {
                    return matching;
                }
            }
        }
        matching.add(new PolicyRule<>(RuleMatch.EVERY_CALL, defaults, false));
        return matching;
    }

    public T inForce(Predicate<RuleMatch> test) {
        List<PolicyRule<T>> matching = matching(test);
        return matching.get(matching.size() - 1).values();
    }

    /** Returns the rules that match the table for some caller. */
    public List<PolicyRule<T>> covering(TableName table) {
        return rules.stream().filter(rule -> rule.match().covers(table)).toList();
    }

    public Stream<PolicyRule<T>> stream() {
        return rules.stream();
    }

    public boolean isEmpty() {
        return rules.isEmpty();
    }
}
