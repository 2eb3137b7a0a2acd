package io.hmsguard.policy;

import io.hmsguard.config.YamlSection;
import io.hmsguard.metastore.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A policy section's rules and defaults. The first matching rule that is not on trial is in force.
 *
 * <p>{@link PolicyReader} drops the expired rules before anyone sees the policy, and {@link LivePolicy} reads the policy
 * anew when the next one expires. So no feature has to look at a clock.
 */
public final class RuleSet<T> {
    /** Refusals and the dashboard show a section's defaults under this name. */
    public static final String DEFAULT_RULE = "default";

    /** When a rule ends, or has ended. */
    public record Expiry(String rule, Instant at) {}

    private final T defaults;
    private final List<Expiry> expiries;
    private List<PolicyRule<T>> rules;

    private RuleSet(List<PolicyRule<T>> rules, T defaults, List<Expiry> expiries) {
        this.rules = rules;
        this.defaults = defaults;
        this.expiries = expiries;
    }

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
        List<Expiry> expiries = new ArrayList<>();
        for (YamlSection keys : section.sections("rules")) {
            String name = RuleReader.name(keys, takenNames);
            PolicyRule<T> rule = reader.apply(keys, name);
            Optional<Instant> end = RuleReader.expires(keys);
            end.ifPresent(at -> expiries.add(new Expiry(name, at)));
            rules.add(end.map(at -> new PolicyRule<>(rule.match().until(at), rule.values(), rule.trial()))
                    .orElse(rule));
        }
        return new RuleSet<>(List.copyOf(rules), defaults, List.copyOf(expiries));
    }

    void dropExpired(Instant now) {
        rules = rules.stream()
                .filter(rule ->
                        rule.match().expires() == null || rule.match().expires().isAfter(now))
                .toList();
    }

    /** Returns the rules that have not expired. */
    public List<PolicyRule<T>> rules() {
        return rules;
    }

    public T defaults() {
        return defaults;
    }

    /** Returns an entry for each rule that has {@code expires}, also for those that were dropped. */
    public List<Expiry> expiries() {
        return expiries;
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

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RuleSet<?> set && rules.equals(set.rules) && defaults.equals(set.defaults);
    }

    @Override
    public int hashCode() {
        return Objects.hash(rules, defaults);
    }
}
