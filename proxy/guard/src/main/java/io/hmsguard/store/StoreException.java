package io.hmsguard.store;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The state store cannot be used at the moment. The message names it and the cause. */
public final class StoreException extends IOException {
    StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Uses only the driver's message, because Jdbi's messages quote the statement's values. */
    static StoreException of(String store, Throwable cause) {
        if (cause instanceof StoreException explained) {
            return explained;
        }
        String why = Throwables.getCausalChain(cause).stream()
                .filter(SQLException.class::isInstance)
                .reduce((outer, inner) -> inner)
                .map(Throwable::getMessage)
                .orElseGet(() -> Throwables.getRootCause(cause).toString());
        return new StoreException("cannot use " + store + ": " + why, cause);
    }
}
