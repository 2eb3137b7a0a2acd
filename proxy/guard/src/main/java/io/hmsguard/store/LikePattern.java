package io.hmsguard.store;

import com.google.common.base.Ascii;

/** Searching for text in the same way on both databases, which fold only ASCII letters. */
public final class LikePattern {
    private LikePattern() {}

    /** The condition, for a parameter that is given {@link #containing}. */
    public static String condition(String expression, String parameter) {
        return "lower(" + expression + ") LIKE " + parameter + " ESCAPE '!'";
    }

    public static String containing(String text) {
        return "%" + Ascii.toLowerCase(text).replaceAll("[!%_]", "!$0") + "%";
    }
}
