package io.hmsguard.metastore;

import java.io.IOException;
import java.util.OptionalLong;

/** What the partition limits know of a call that they have let pass, for the later filter that costs and splits it. */
public interface PartitionLoad {
    /** Returns the partitions, or names, that the metastore loads for the call. */
    Selection selection();

    /** Returns what is known of their number without another probe. */
    Count known();

    /** Counts them as far as needed to compare with the limit. If the metastore cannot say, this returns a guess. */
    Count count(long limit) throws IOException;

    /** Reads a few of the partitions, and returns their mean size in bytes. */
    OptionalLong sampleWidth() throws IOException;

    /** Returns the most partitions that one call may load, if the listing is paced. */
    OptionalLong pace();

    /** Returns whether the call's rule only observes, so that it must not wait under {@code max-in-flight}. */
    boolean isObserved();

    /** Returns whether the call's rule paces, so that it waits for as long as its client does. */
    boolean isPatient();

    /** Returns how many rows the reply had, once it has been read. */
    OptionalLong rowsServed();

    /** Refuses a listing that could not be fetched in batches. */
    Reply refuse(String why);
}
