package io.hmsguard.config;

/** What SASL does for each message, by Hadoop's names. */
public enum Protection {
    AUTHENTICATION,
    INTEGRITY,
    PRIVACY
}
