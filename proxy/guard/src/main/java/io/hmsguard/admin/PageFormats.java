package io.hmsguard.admin;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Numbers and times as the pages write them. */
public final class PageFormats {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private PageFormats() {}

    public static String millis(double nanos) {
        double millis = nanos / 1e6;
        return millis >= 1000
                ? String.format(Locale.ROOT, "%.1f s", millis / 1000)
                : String.format(Locale.ROOT, millis >= 10 ? "%.0f ms" : "%.1f ms", millis);
    }

    public static String span(Duration span) {
        long seconds = span.toSeconds();
        return seconds < 120 ? seconds + " s" : seconds < 7200 ? span.toMinutes() + " min" : span.toHours() + " h";
    }

    /** Returns the time in UTC, which a script replaces with the reader's local time. */
    public static String time(Instant time) {
        return TIME.format(time);
    }

    /** Returns a bar's length, for an SVG attribute. */
    public static String percent(long part, long whole) {
        return String.format(Locale.ROOT, "%.2f%%", whole == 0 ? 0 : 100.0 * part / whole);
    }
}
