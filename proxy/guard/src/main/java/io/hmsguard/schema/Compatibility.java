package io.hmsguard.schema;

/** What a table's next schema must be able to do. Backward: read old files. Forward: write files for old readers. */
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

    /** The same demand, made of every earlier version and not only the last. */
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
