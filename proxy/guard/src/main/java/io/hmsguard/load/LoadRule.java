package io.hmsguard.load;

import io.hmsguard.policy.Mode;
import io.hmsguard.policy.RuleSet;

/**
 * What one rule, or the policy's defaults, allow each user.
 *
 * @param maxRate calls a second
 */
public record LoadRule(String name, Mode mode, Priority priority, long maxRate, long maxConnections) {
    /** A caller's share of a busy metastore. Each is four times the one below. */
    public enum Priority {
        LOW,
        NORMAL,
        HIGH;

        int weight() {
            return switch (this) {
                case LOW -> 1;
                case NORMAL -> 4;
                case HIGH -> 16;
            };
        }
    }

    public boolean observes() {
        return mode == Mode.OBSERVE;
    }

    /** Returns where a limit comes from, worded to follow it in a sentence. */
    String origin() {
        return name.equals(RuleSet.DEFAULT_RULE) ? "the default limit" : "the limit of rule \"" + name + "\"";
    }
}
