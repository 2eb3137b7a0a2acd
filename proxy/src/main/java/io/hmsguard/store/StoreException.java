package io.hmsguard.store;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The state store cannot be used at the moment. The message names the file and the cause. */
public final class StoreException extends IOException {
    StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
