package io.hmsguard.incident;

import java.time.Instant;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/**
 * Notes the last batch that one recorder has stored. A commit can succeed although its reply is lost, and the batch
 * would then be added to the tallies twice.
 */
final class LastStoredBatch {
    private static final String PREFIX = "receipt ";

    private final String name = PREFIX + UUID.randomUUID();

    /** The number is a timestamp, so that the rows of guards that are gone can be pruned by age. */
    private long batchNumber;

    void beginBatch(Instant now) {
        batchNumber = Math.max(batchNumber + 1, now.toEpochMilli());
    }

    /** Marks the batch as stored, in the transaction that stores it. Returns false if an earlier attempt committed. */
    boolean markStored(Handle handle) {
        return handle.execute("""
                INSERT INTO counters VALUES (?, ?)
                ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE counters.value < excluded.value""", name, batchNumber) > 0;
    }

    static void prune(Handle handle, Instant oldest) {
        handle.execute("DELETE FROM counters WHERE name LIKE ? AND value < ?", PREFIX + "%", oldest.toEpochMilli());
    }
}
