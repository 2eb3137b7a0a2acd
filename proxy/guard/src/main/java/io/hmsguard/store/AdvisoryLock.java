package io.hmsguard.store;

import org.jdbi.v3.core.Handle;

/** The guard's locks in PostgreSQL. Fleets in different schemas of one database have different ones. */
enum AdvisoryLock {
    WRITER(0x686d7301),
    WATCHER(0x686d7302);

    private static final String ARGUMENTS = "(?, hashtext(coalesce(current_schema(), '')))";

    private final int key;

    AdvisoryLock(int key) {
        this.key = key;
    }

    /** Waits for the lock, and holds it until the transaction ends. */
    Handle await(Handle transaction) {
        transaction.execute("SELECT pg_advisory_xact_lock" + ARGUMENTS, key);
        return transaction;
    }

    /** Takes the lock if it is free, and holds it until the connection ends. */
    boolean tryToKeep(Handle connection) {
        return connection
                .select("SELECT pg_try_advisory_lock" + ARGUMENTS, key)
                .mapTo(boolean.class)
                .one();
    }
}
