package io.hmsguard.scheduler;

/** What a call waited for. These names are labels of metrics. */
public enum WaitReason {
    /** The metastore ran as many calls as it can without slowing. */
    SEATS,
    /** {@code load.max-bytes-in-flight} was used up. */
    BYTES,
    /** {@code partitions.max-in-flight} was used up. */
    PARTITIONS,
    /** The caller was over its rule's {@code max-rate}. */
    RATE
}
