package io.hmsguard.cache;

import java.time.Duration;

/**
 * What one rule says of its tables' replies.
 *
 * @param maxStaleness how long one check of the notification log serves
 */
public record CacheRule(String name, boolean enabled, Duration maxStaleness, Duration maxAge) {}
