package io.hmsguard.metastore;

import java.io.IOException;

/** The connection to the metastore failed. Unless it never opened, the outcome of the call on it is unknown. */
public final class ConnectionException extends IOException {
    public enum FailureKind {
        UNREACHABLE,
        LOST,
        TIMED_OUT,
        GARBLED,

        /** The metastore does not let the guard act for this caller. */
        DENIED
    }

    private final FailureKind kind;

    public ConnectionException(FailureKind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public FailureKind kind() {
        return kind;
    }
}
