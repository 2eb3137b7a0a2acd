package io.hmsguard.schema;

import com.google.common.base.Ascii;

/** A schema cannot be used. The message follows "the schema ..." and names the remedy where there is one. */
public final class InvalidSchemaException extends Exception {
    InvalidSchemaException(String message) {
        super(Ascii.truncate(message, 600, "..."));
    }

    public String problem() {
        return String.valueOf(getMessage());
    }
}
