package io.hmsguard.policy;

import io.hmsguard.metrics.Metric;

/** The metrics of policy reloads. Users' alerts depend on their names. */
public final class PolicyMetrics {
    public static final Metric POLICY_RELOADS = Metric.of("policy_reloads", "Attempts to reload the policy.", "result");
    public static final Metric POLICY_VALID =
            Metric.of("policy_valid", "0 while the policy file is broken and an older policy is in force.");

    private PolicyMetrics() {}
}
