package io.hmsguard.policy;

/** What one feature has read from its section of the policy file. */
public interface FeaturePolicy {
    RuleSet<?> rules();
}
