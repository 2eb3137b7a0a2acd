package io.hmsguard.store;

import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;

/** Runs SQL that both SQLite and PostgreSQL accept. Only one change runs at a time, across all guards. */
public interface Store {
    <T> T read(Function<Handle, T> query) throws StoreException;

    /** Runs the change in one transaction. */
    <T> T update(Function<Handle, T> change) throws StoreException;

    default void write(Consumer<Handle> change) throws StoreException {
        update(handle -> {
            change.accept(handle);
            return handle;
        });
    }
}
