package io.hmsguard.flume.envelope;

/** How much one message may hold. */
final class MessageLimits {
    /** Nesting of JSON and of Avro values is limited, since libraries and engines walk both by recursion. */
    static final int MAX_DEPTH = 100;

    final int maxRecords;
    final int maxBytes;
    private final int maxValues;

    MessageLimits(int maxRecords, int maxBytes, int maxValues) {
        this.maxRecords = maxRecords;
        this.maxBytes = maxBytes;
        this.maxValues = maxValues;
    }

    void checkRecords(long count) throws Rejection {
        if (count > maxRecords) {
            throw Rejection.overLimit("the container has more than " + maxRecords
                    + " records: split it, or raise maxRecords and the channel's transactionCapacity");
        }
    }

    void checkBytes(long count, String what) throws Rejection {
        if (count > maxBytes) {
            throw Rejection.overLimit(what + " has more than " + maxBytes + " bytes: send less, or raise maxBytes");
        }
    }

    /** A null takes no bytes, so a few bytes can stand for an endless array. */
    void checkValues(long count) throws Rejection {
        if (count > maxValues) {
            throw Rejection.overLimit(
                    "the payload has more than " + maxValues + " values: send less, or raise maxValues");
        }
    }
}
