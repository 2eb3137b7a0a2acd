package io.hmsguard.policy;

import java.util.Map;
import java.util.Objects;

/** The contents of a policy file, with one section for each feature. A reload makes a new one. */
public record Policy(Map<Class<?>, FeaturePolicy> sections) {

    public <T extends FeaturePolicy> T section(Class<T> type) {
        return type.cast(Objects.requireNonNull(sections.get(type), type::getName));
    }

    public boolean usesGroups() {
        return sections.values().stream()
                .flatMap(section -> section.rules().stream())
                .anyMatch(rule -> !rule.match().groups().isEmpty());
    }
}
