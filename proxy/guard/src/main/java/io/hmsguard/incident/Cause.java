package io.hmsguard.incident;

/** Why a call became an incident. */
public enum Cause {
    OVER_LIMIT,
    /** Each batch of names is within the limit, but their sum is not. */
    OVER_BUDGET,
    PROBE_FAILED,
    UNCOUNTABLE,
    BUSY,
    PACING_FAILED,
    INVALID_SCHEMA,
    INCOMPATIBLE_SCHEMA,
    /** A rule under {@code writes} denies the call. */
    WRITE_DENIED,
    /** An override blocks the caller or the table. */
    BLOCKED;

    public boolean isAboutSchema() {
        return this == INVALID_SCHEMA || this == INCOMPATIBLE_SCHEMA;
    }
}
