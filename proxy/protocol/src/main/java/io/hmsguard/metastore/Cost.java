package io.hmsguard.metastore;

/**
 * What one call takes from the metastore while it runs.
 *
 * @param bytes about the size of the request and reply that the metastore holds for it
 * @param partitions how many it loads at once
 * @param waitsForPartitions false if it only counts under {@code max-in-flight}, and never waits for that
 * @param patient whether it waits for as long as its client does, like a batch of a read that is partly done
 */
public record Cost(long bytes, long partitions, boolean waitsForPartitions, boolean patient) {
    public static final Cost NONE = ofBytes(0);

    /** A call of up to this size never waits for memory. */
    public static final long SMALL_BYTES = 256 * 1024;

    /** The metastore holds about this much for each name that it lists. */
    public static final long BYTES_PER_NAME = 128;

    /** A call for up to this many partitions never waits under {@code max-in-flight}. */
    public static final long SMALL_PARTITIONS = 1000;

    public static Cost ofBytes(long bytes) {
        return new Cost(bytes, 0, false, false);
    }

    public static Cost ofBatch(long bytes, long partitions) {
        return new Cost(bytes, partitions, true, true);
    }

    public boolean isSmall() {
        return bytes <= SMALL_BYTES && partitions <= SMALL_PARTITIONS;
    }
}
