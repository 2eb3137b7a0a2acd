package io.hmsguard.flume.envelope;

/** Why a message goes to the dead letters. Trying it again would change nothing. */
final class Rejection extends Exception {
    private static final int MAX_REASON_LENGTH = 500;

    private final String status;
    private final String reason;

    private Rejection(String status, String reason) {
        super(reason, null, false, false);
        this.status = status;
        this.reason = reason;
    }

    static Rejection badEnvelope(String reason) {
        return new Rejection("bad-envelope", reason);
    }

    static Rejection badSchema(String reason) {
        return new Rejection("bad-schema", reason);
    }

    static Rejection badPayload(String reason) {
        return new Rejection("bad-payload", reason);
    }

    static Rejection overLimit(String reason) {
        return new Rejection("over-limit", reason);
    }

    String status() {
        return status;
    }

    /** Returns one short line, which may quote the message. */
    String reason() {
        String line = reason.length() > MAX_REASON_LENGTH ? reason.substring(0, MAX_REASON_LENGTH) + "..." : reason;
        return line.replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", " ");
    }
}
