package io.hmsguard.partition;

import io.hmsguard.config.Values;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.policy.Mode;
import io.hmsguard.policy.RuleSet;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What one rule, or the policy's defaults, allow.
 *
 * @param message added to refusals; may be empty
 */
public record PartitionLimits(
        String rule,
        Mode mode,
        long maxPartitions,
        long maxNames,
        Duration window,
        OverLimit overLimit,
        Duration probeTimeout,
        Fallback onProbeFailure,
        Fallback uncountable,
        String message) {

    /** Incidents and metrics show an {@code allow} override under this name. */
    static final String OVERRIDE = "override:allow";

    public static final PartitionLimits BUILT_IN = new PartitionLimits(
            RuleSet.DEFAULT_RULE,
            Mode.ENFORCE,
            10_000,
            Values.UNLIMITED,
            Duration.ofSeconds(60),
            OverLimit.REJECT,
            Duration.ofSeconds(5),
            Fallback.REJECT,
            Fallback.FORWARD,
            "");

    /** What happens to a call over the limit. */
    public enum OverLimit {
        REJECT,
        PACE
    }

    /** What happens to a call whose size is not known. */
    public enum Fallback {
        REJECT,
        FORWARD
    }

    public long limitOn(ListingUnit unit) {
        return unit == ListingUnit.NAMES ? maxNames : maxPartitions;
    }

    public boolean observes() {
        return mode == Mode.OBSERVE;
    }

    public boolean paces() {
        return overLimit == OverLimit.PACE;
    }

    /** Returns whether a query's by-name batches are added up against the limit. */
    public boolean hasBudget() {
        return !paces() && maxPartitions != Values.UNLIMITED;
    }

    public PartitionLimits paced() {
        return pacedAs(rule);
    }

    PartitionLimits pacedAs(String name) {
        return new PartitionLimits(
                name,
                mode,
                maxPartitions,
                maxNames,
                window,
                OverLimit.PACE,
                probeTimeout,
                onProbeFailure,
                uncountable,
                message);
    }

    /** Returns the values under their keys in the policy file, after the rule's name. */
    public Map<String, Object> asSettings() {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("rule", rule);
        settings.put("mode", Values.format(mode));
        settings.put("max-partitions", maxPartitions == Values.UNLIMITED ? "unlimited" : maxPartitions);
        settings.put("max-names", maxNames == Values.UNLIMITED ? "unlimited" : maxNames);
        settings.put("window", Values.format(window));
        settings.put("over-limit", Values.format(overLimit));
        settings.put("probe-timeout", Values.format(probeTimeout));
        settings.put("on-probe-failure", Values.format(onProbeFailure));
        settings.put("uncountable", Values.format(uncountable));
        if (!message.isEmpty()) {
            settings.put("message", message);
        }
        return settings;
    }

    /** Returns where the limit comes from, worded to follow a number in a sentence. */
    public String origin() {
        if (rule.equals(OVERRIDE)) {
            return "the limit that an override lifts";
        }
        return rule.equals(RuleSet.DEFAULT_RULE) ? "the default limit" : "the limit of rule \"" + rule + "\"";
    }
}
