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
    INCOMPATIBLE_SCHEMA;

    public boolean isAboutSchema() {
        return this == INVALID_SCHEMA || this == INCOMPATIBLE_SCHEMA;
    }
}
