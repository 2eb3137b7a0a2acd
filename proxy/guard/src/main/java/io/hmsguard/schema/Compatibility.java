package io.hmsguard.schema;

/** What a new schema must allow: backward reads old files, and forward writes files that old readers can read. */
public enum Compatibility {
    NONE,
    BACKWARD,
    FORWARD,
    FULL,
    BACKWARD_TRANSITIVE,
    FORWARD_TRANSITIVE,
    FULL_TRANSITIVE;

    public boolean isBackward() {
        return this != NONE && transitive() != FORWARD_TRANSITIVE;
    }

    public boolean isForward() {
        return this != NONE && transitive() != BACKWARD_TRANSITIVE;
    }

    /** Returns the level that makes the same demand of every earlier version, and not only of the last. */
    public Compatibility transitive() {
        return switch (this) {
            case BACKWARD -> BACKWARD_TRANSITIVE;
            case FORWARD -> FORWARD_TRANSITIVE;
            case FULL -> FULL_TRANSITIVE;
            default -> this;
        };
    }

    public Compatibility orElse(Compatibility fallback) {
        return this == NONE ? fallback : this;
    }
}
