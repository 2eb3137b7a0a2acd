package io.hmsguard.policy;

import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The contents of a policy file, with one section for each feature. A reload makes a new one. */
public record Policy(Map<Class<?>, FeaturePolicy> sections, List<RuleSet.Expiry> expired) {

    public <T extends FeaturePolicy> T section(Class<T> type) {
        return type.cast(Objects.requireNonNull(sections.get(type), type::getName));
    }

    public boolean usesGroups() {
        return sections.values().stream()
                .flatMap(section -> section.rules().stream())
                .anyMatch(rule -> !rule.match().groups().isEmpty());
    }

    /** Returns whether a rule that is still in this policy should be gone by that time. */
    boolean isOutdatedAt(Instant now) {
        return expiredAt(sections.values(), now).size() > expired.size();
    }

    static List<RuleSet.Expiry> expiredAt(Collection<FeaturePolicy> sections, Instant now) {
        return sections.stream()
                .flatMap(section -> section.rules().expiries().stream())
                .filter(expiry -> !expiry.at().isAfter(now))
                .sorted(Comparator.comparing(RuleSet.Expiry::at).thenComparing(RuleSet.Expiry::rule))
                .toList();
    }
}
