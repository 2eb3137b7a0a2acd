package io.hmsguard.feature;

import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.RuleMatch;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Finds the rules that never apply, because an earlier one takes every call that they match. */
public final class RuleShadows {
    private RuleShadows() {}

    /** Returns the values of the first earlier rule that shadows this match on all its tables. */
    public static <T> Optional<T> shadowOf(RuleMatch match, List<PolicyRule<T>> earlier) {
        return shadowOnOneTable(
                match,
                earlier.stream()
                        .filter(rule -> coversTablesOf(rule.match(), match))
                        .toList());
    }

    /** The same, among rules that all match the table in question. */
    public static <T> Optional<T> shadowOnOneTable(RuleMatch match, List<PolicyRule<T>> earlier) {
        return earlier.stream()
                .filter(rule -> !rule.trial() && coversCallersOf(rule.match(), match))
                .map(PolicyRule::values)
                .findFirst();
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
}
