package io.hmsguard.store;

import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;

/** Somewhere to run SQL that SQLite and PostgreSQL both take. Changes are made one at a time, by all guards together. */
public interface Store {
    <T> T read(Function<Handle, T> query) throws StoreException;

    /** All or nothing. */
    <T> T update(Function<Handle, T> change) throws StoreException;

    /** The same, with no result. */
    default void write(Consumer<Handle> change) throws StoreException {
        update(handle -> {
            change.accept(handle);
            return handle;
        });
    }
}
