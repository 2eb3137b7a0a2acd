package io.hmsguard.wire;

import java.io.IOException;

/** The bytes are not a Thrift message within the limits. Nothing after them on that stream can be trusted. */
public final class WireException extends IOException {
    /** What is wrong, as a closed set that metrics can count. */
    public enum FaultKind {
        MALFORMED,
        TRUNCATED,
        TOO_LARGE,
        TOO_DEEP,
        NO_MEMORY
    }

    private final FaultKind kind;

    public WireException(FaultKind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public FaultKind kind() {
        return kind;
    }
}
