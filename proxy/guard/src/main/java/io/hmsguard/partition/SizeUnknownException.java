package io.hmsguard.partition;

/** A call's size could not be learnt. The connection can still be used. */
final class SizeUnknownException extends Exception {
    private final Decision.Basis reason;

    SizeUnknownException(Decision.Basis reason, String detail) {
        super(detail, null, false, false);
        this.reason = reason;
    }

    Decision.Basis reason() {
        return reason;
    }
}
