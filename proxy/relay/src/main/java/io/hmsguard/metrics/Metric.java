package io.hmsguard.metrics;

import java.util.List;

/**
 * One metric. Each package declares its own. Label values come from closed sets or from the policy.
 *
 * @param baseName to which Prometheus adds {@code _total} for a counter
 */
public record Metric(String baseName, String help, List<String> labels) {
    public static Metric of(String name, String help, String... labels) {
        return new Metric("hms_guard_" + name, help, List.of(labels));
    }
}
