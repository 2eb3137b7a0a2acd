package io.hmsguard.metastore;

import java.io.IOException;

/** The connection to the metastore failed. Unless it never opened, the outcome of the call on it is unknown. */
public final class ConnectionException extends IOException {
    /** How it failed. */
    public enum Kind {
        UNREACHABLE,
        LOST,
        TIMED_OUT,
        GARBLED,

        /** It does not let the guard act for this caller. */
        DENIED
    }

    private final Kind kind;

    public ConnectionException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
