package io.hmsguard.metastore;

import com.google.common.collect.Streams;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The form of a partition's name: {@code key=value/key=value}, with special characters escaped. */
public final class PartitionNames {
    /** Hive uses this value for null and for the empty string. */
    public static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";

    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");

    private static final Pattern SPECIAL = Pattern.compile("[\\x00-\\x1F\"#%'*/:=?\\\\\\x7F{\\[\\]^]");

    private PartitionNames() {}

    public static List<String> keys(String name) {
        return Arrays.stream(name.split("/", -1))
                .map(pair -> pair.split("=", 2)[0])
                .toList();
    }

    public static List<String> values(String name) {
        return Arrays.stream(name.split("/", -1))
                .map(pair -> unescape(pair.substring(pair.indexOf('=') + 1)))
                .toList();
    }

    /** Returns the name that the metastore gives a partition with these values. */
    public static String of(List<String> keys, List<String> values) {
        return Streams.zip(
                        keys.stream(),
                        values.stream(),
                        (key, value) -> escape(key.toLowerCase(Locale.ROOT)) + "=" + escape(value))
                .collect(Collectors.joining("/"));
    }

    public static String escape(String text) {
        return text.isEmpty()
                ? NULL_VALUE
                : SPECIAL.matcher(text)
                        .replaceAll(
                                found -> "%%%02X".formatted((int) found.group().charAt(0)));
    }

    /** Hive writes a special character as a percent sign and two hex digits, and takes any other percent sign as it is. */
    public static String unescape(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }
}
