package io.hmsguard.feature;

/**
 * A schema or table that is failing.
 *
 * @param subject says what fails, and stays the same for as long as it does
 * @param path the dashboard's page about it
 */
public record Failure(String subject, String reason, String path) {}
