package io.hmsguard.partition;

import io.hmsguard.config.Values;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.RuleMatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * A partition rule as the dashboard shows it.
 *
 * @param shadowedBy the earlier rule that takes every call which this one matches; empty if there is none
 */
public record RuleInEffect(PartitionLimits limits, String applies, String shadowedBy) {

    /** Returns all rules, and last the defaults. */
    public static List<RuleInEffect> of(PartitionPolicy policy) {
        return of(policy, policy.rules().rules(), RuleInEffect::coversTablesOf);
    }

    /** Returns the rules that match the table for some caller, and last the defaults. */
    public static List<RuleInEffect> of(PartitionPolicy policy, TableName table) {
        return of(policy, policy.rules().covering(table), (earlier, later) -> true);
    }

    private static List<RuleInEffect> of(
            PartitionPolicy policy,
            List<PolicyRule<PartitionLimits>> rules,
            BiPredicate<RuleMatch, RuleMatch> coversTables) {
        List<PolicyRule<PartitionLimits>> all = new ArrayList<>(rules);
        all.add(new PolicyRule<>(RuleMatch.ofTables(List.of()), policy.defaults(), false));
        List<RuleInEffect> shown = new ArrayList<>();
        for (PolicyRule<PartitionLimits> rule : all) {
            RuleMatch match = rule.match();
            String shadowedBy = all.subList(0, shown.size()).stream()
                    .filter(earlier -> !earlier.trial()
                            && coversCallersOf(earlier.match(), match)
                            && coversTables.test(earlier.match(), match))
                    .map(earlier -> earlier.values().rule())
                    .findFirst()
                    .orElse("");
            String applies = shown.size() == rules.size()
                    ? "everything else"
                    : match.describe() + (rule.trial() ? "; matching goes on" : "");
            shown.add(new RuleInEffect(rule.values(), applies, shadowedBy));
        }
        return shown;
    }

    private static boolean coversCallersOf(RuleMatch earlier, RuleMatch later) {
        return covers(earlier.users(), later.users(), Object::equals)
                && covers(earlier.groups(), later.groups(), Object::equals)
                && covers(earlier.addresses(), later.addresses(), Object::equals);
    }

    /** A pattern covers another if it matches the other's text, in which only a star can match a star. */
    private static boolean coversTablesOf(RuleMatch earlier, RuleMatch later) {
        return earlier.tables().stream().anyMatch(pattern -> pattern.toString().matches("\\*(\\.\\*)?"))
                || covers(
                        earlier.tables(),
                        later.tables(),
                        (wide, narrow) -> wide.equals(narrow)
                                || (narrow.toString().contains(".")
                                        && !(wide.toString().contains("?")
                                                && narrow.toString().contains("*"))
                                        && wide.matches(TableName.fromText(narrow.toString()))));
    }

    /** An empty list matches everything. */
    private static <T> boolean covers(List<T> earlier, List<T> later, BiPredicate<T, T> includes) {
        return earlier.isEmpty()
                || (!later.isEmpty()
                        && later.stream()
                                .allMatch(item -> earlier.stream().anyMatch(wide -> includes.test(wide, item))));
    }

    /** Returns what happens to a call over the limit. */
    public String action() {
        return limits.observes() ? "observe" : Values.format(limits.overLimit());
    }

    /** Returns the style sheet's class for the action's colour. */
    public String tone() {
        return !shadowedBy.isEmpty()
                ? "uncountable"
                : limits.observes() ? "would-refuse" : limits.paces() ? "paced" : "refused";
    }
}
