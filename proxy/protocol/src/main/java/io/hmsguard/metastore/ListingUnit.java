package io.hmsguard.metastore;

/** What a listing returns for each partition, which decides the limit that applies. These names are stored. */
public enum ListingUnit {
    PARTITIONS,
    /** A name or a row of key values takes about a thirtieth of a partition's size. */
    NAMES,
    STATISTICS
}
