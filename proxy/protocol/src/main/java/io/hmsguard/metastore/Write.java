package io.hmsguard.metastore;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * What a write may do to partitions, whatever its outcome.
 *
 * @param load the partitions that the metastore holds in memory all at once to carry it out
 */
public record Write(List<Change> changes, Optional<Load> load) {
    /** Stands for a number that the request does not bound. */
    public static final long ANY = Long.MAX_VALUE;

    /** A change to the set of partitions. */
    public sealed interface Change {}

    /** Up to so many partitions come, and up to so many go. */
    public record TableChange(TableName table, long added, long dropped) implements Change {}

    /** All of a database's tables may go. */
    public record DatabaseDrop(String database) implements Change {}

    /**
     * Partitions that a write loads, and how the write is refused while there is no room for them.
     *
     * @param selection the most that it can load
     * @param refinement finds what it does load, where that depends on the stored table
     */
    public record Load(Selection selection, RefusalForm refusal, Optional<Refinement> refinement) {}

    /** Asks the metastore about the table. */
    public interface Refinement {
        /** Empty if the write loads no partitions. */
        Optional<Selector> loaded(MetastoreClient metastore) throws IOException;
    }
}
