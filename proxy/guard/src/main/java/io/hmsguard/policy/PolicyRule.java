package io.hmsguard.policy;

import java.util.Optional;

/**
 * One rule of a policy section.
 *
 * @param values what the rule sets, with the section's defaults for the rest
 * @param trial whether the rule has its own {@code mode: observe}, so that matching goes on past it
 */
public record PolicyRule<T>(RuleMatch match, T values, boolean trial) {
    public static <T> PolicyRule<T> of(RuleMatch match, Optional<Mode> ownMode, T values) {
        return new PolicyRule<>(match, values, ownMode.equals(Optional.of(Mode.OBSERVE)));
    }
}
