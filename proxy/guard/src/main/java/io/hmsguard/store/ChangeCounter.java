package io.hmsguard.store;

import org.jdbi.v3.core.Handle;

/** Counts the changes to something, so that other guards can tell cheaply whether their copy is current. */
public record ChangeCounter(String name) {
    /** Returns the new count. It must run in the transaction that makes the change. */
    public long advance(Handle handle) {
        handle.execute(
                "INSERT INTO counters VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET value = counters.value + 1", name);
        return read(handle);
    }

    public long read(Handle handle) {
        return handle.select("SELECT value FROM counters WHERE name = ?", name)
                .mapTo(long.class)
                .findOne()
                .orElse(0L);
    }
}
