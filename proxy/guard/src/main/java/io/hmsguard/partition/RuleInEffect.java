package io.hmsguard.partition;

import io.hmsguard.config.Values;
import io.hmsguard.feature.RuleShadows;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.RuleMatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * A partition rule as the dashboard shows it.
 *
 * @param shadowedBy the earlier rule that takes every call which this one matches; empty if there is none
 */
public record RuleInEffect(PartitionLimits limits, String applies, String shadowedBy) {

    /** Returns all rules, and last the defaults. */
    public static List<RuleInEffect> of(PartitionPolicy policy) {
        return of(policy, policy.rules().rules(), RuleShadows::shadowOf);
    }

    /** Returns the rules that match the table for some caller, and last the defaults. */
    public static List<RuleInEffect> of(PartitionPolicy policy, TableName table) {
        return of(policy, policy.rules().covering(table), RuleShadows::shadowOnOneTable);
    }

    private static List<RuleInEffect> of(
            PartitionPolicy policy,
            List<PolicyRule<PartitionLimits>> rules,
            BiFunction<RuleMatch, List<PolicyRule<PartitionLimits>>, Optional<PartitionLimits>> shadowOf) {
        List<PolicyRule<PartitionLimits>> all = new ArrayList<>(rules);
        all.add(new PolicyRule<>(RuleMatch.ofTables(List.of()), policy.defaults(), false));
        List<RuleInEffect> shown = new ArrayList<>();
        for (PolicyRule<PartitionLimits> rule : all) {
            RuleMatch match = rule.match();
            String shadowedBy = shadowOf.apply(match, all.subList(0, shown.size()))
                    .map(PartitionLimits::rule)
                    .orElse("");
            String applies = shown.size() == rules.size()
                    ? "everything else"
                    : match.describe() + (rule.trial() ? "; matching goes on" : "");
            shown.add(new RuleInEffect(rule.values(), applies, shadowedBy));
        }
        return shown;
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
