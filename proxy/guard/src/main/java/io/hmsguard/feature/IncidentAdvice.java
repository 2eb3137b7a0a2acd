package io.hmsguard.feature;

/**
 * What would let an incident's call pass.
 *
 * @param rule YAML for a rule that lets this caller through; empty if no rule would help
 */
public record IncidentAdvice(String forUser, String forAdmin, String rule) {}
