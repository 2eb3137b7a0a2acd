package io.hmsguard.store;

import com.google.common.base.Ascii;

/** Builds a text search that works alike on SQLite and PostgreSQL, which here fold only ASCII letters. */
public final class LikePattern {
    private LikePattern() {}

    /** Returns the SQL condition. Its parameter must be bound to the result of {@link #containing}. */
    public static String condition(String expression, String parameter) {
        return "lower(" + expression + ") LIKE " + parameter + " ESCAPE '!'";
    }

    public static String containing(String text) {
        return "%" + Ascii.toLowerCase(text).replaceAll("[!%_]", "!$0") + "%";
    }
}
