package io.hmsguard.incident;

/** Why a call became an incident. */
public enum Cause {
    OVER_LIMIT,
    /** Each batch of names is within the limit, but their sum is not. */
    OVER_BUDGET,
    PROBE_FAILED,
    UNCOUNTABLE,
    /** The metastore had no room for the call. */
    BUSY,
    OVER_RATE,
    OVER_CONNECTIONS,
    /** The reply is too large for the metastore to build at once. */
    LARGE_REPLY,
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

    /** Returns whether the call was judged by its number of partitions. */
    public boolean hasSize() {
        return !isAboutSchema() && !isAboutLoad() && this != WRITE_DENIED && this != BLOCKED;
    }

    public boolean isAboutLoad() {
        return this == BUSY || this == OVER_RATE || this == OVER_CONNECTIONS || this == LARGE_REPLY;
    }
}
