package io.hmsguard.partition;

/** A call's size could not be learnt. The connection can still be used. */
final class SizeUnknownException extends Exception {
    /** Why not. */
    enum Reason {
        /** The metastore objects to the probe, so it will object to the call: no such table, a bad filter. */
        CALL_IS_FAULTY,
        /** This metastore version has no probe for such a call. */
        UNCOUNTABLE,
        PROBE_FAILED
    }

    private final Reason reason;

    SizeUnknownException(Reason reason, String detail) {
        super(detail, null, false, false);
        this.reason = reason;
    }

    Reason reason() {
        return reason;
    }
}
