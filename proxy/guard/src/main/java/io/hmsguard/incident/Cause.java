package io.hmsguard.incident;

/** Why a call became an incident. */
public enum Cause {
    OVER_LIMIT,
    /** Batches of names, each within the limit, that together are not. */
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
