package io.hmsguard.config;

import static java.util.stream.Collectors.joining;

import com.google.common.net.HostAndPort;
import io.hmsguard.metastore.Count;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Values as people write them, in files and on the command line, and back. Parsers throw {@link IllegalArgumentException}. */
public final class Values {
    public static final long UNLIMITED = Long.MAX_VALUE;

    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}|\\d{1,3}([,_ ]\\d{3}){1,4}");
    private static final Pattern WITH_UNIT = Pattern.compile("([\\d,_]+) ?([a-z]+)");
    private static final Duration LONGEST = Duration.ofDays(3650);
    private static final int DEFAULT_METASTORE_PORT = 9083;

    private record MeasureUnit(long size, List<String> names) {}

    private static final List<MeasureUnit> TIME_UNITS = List.of(
            new MeasureUnit(86_400_000, List.of("d", "day", "days")),
            new MeasureUnit(3_600_000, List.of("h", "hour", "hours")),
            new MeasureUnit(60_000, List.of("m", "min", "minute", "minutes")),
            new MeasureUnit(1000, List.of("s", "sec", "second", "seconds")),
            new MeasureUnit(1, List.of("ms")));
    private static final List<MeasureUnit> SIZE_UNITS = List.of(
            new MeasureUnit(1L << 40, List.of("tb", "tib")),
            new MeasureUnit(1L << 30, List.of("gb", "gib")),
            new MeasureUnit(1L << 20, List.of("mb", "mib")),
            new MeasureUnit(1L << 10, List.of("kb", "kib")),
            new MeasureUnit(1, List.of("b")));

    private Values() {}

    public static long number(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw new IllegalArgumentException(quote(text) + " is not a whole number; write it like 10000");
        }
        return Long.parseLong(text.replaceAll("\\D", ""));
    }

    public static Function<String, Integer> between(int least, int most) {
        return text -> {
            long number = number(text);
            if (number < least || number > most) {
                throw new IllegalArgumentException("must be from " + format(least) + " to " + format(most));
            }
            return (int) number;
        };
    }

    public static long limit(String text) {
        if (text.equalsIgnoreCase("unlimited")) {
            return UNLIMITED;
        }
        if (!NUMBER.matcher(text).matches() || number(text) == 0) {
            throw new IllegalArgumentException(
                    quote(text) + " is not a limit; write a whole number above 0, like 10000, or unlimited");
        }
        return number(text);
    }

    public static Duration duration(String text) {
        Duration duration =
                Duration.ofMillis(withUnit(text, TIME_UNITS, "a duration; write it like 500ms, 30s, 5m, 2h or 7d"));
        if (duration.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(quote(text) + " is too long; the longest is " + format(LONGEST));
        }
        return duration;
    }

    public static Duration durationOrZero(String text) {
        return text.matches("(?i)0+ ?(ms|s|sec|seconds?|m|min|h|d)?") ? Duration.ZERO : duration(text);
    }

    public static long bytes(String text) {
        return withUnit(text, SIZE_UNITS, "a size; write it like 512KB, 100MB or 8GB");
    }

    private static long withUnit(String text, List<MeasureUnit> units, String expected) {
        Matcher matcher = WITH_UNIT.matcher(text.toLowerCase(Locale.ROOT));
        if (matcher.matches() && NUMBER.matcher(matcher.group(1)).matches()) {
            long amount = number(matcher.group(1));
            for (MeasureUnit unit : units) {
                if (unit.names.contains(matcher.group(2)) && amount > 0 && amount < Long.MAX_VALUE / unit.size) {
                    return amount * unit.size;
                }
            }
        }
        throw new IllegalArgumentException(quote(text) + " is not " + expected + ", above 0");
    }

    public static boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw new IllegalArgumentException(quote(text) + " is not a choice here; write true or false");
        };
    }

    public static <E extends Enum<E>> Function<String, E> oneOf(Class<E> choices) {
        return text -> Arrays.stream(choices.getEnumConstants())
                .filter(choice -> format(choice).equalsIgnoreCase(text.replace('_', '-')))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(quote(text) + " is not a choice here; write "
                        + Arrays.stream(choices.getEnumConstants())
                                .map(Values::format)
                                .collect(joining(" or "))));
    }

    public static HostAndPort hostAndPort(String text) {
        try {
            HostAndPort address = HostAndPort.fromString(text).requireBracketsForIPv6();
            if (address.hasPort() && address.getHost().matches("[\\w.:%-]+")) {
                return address;
            }
        } catch (IllegalArgumentException e) {
            // The error below reports this, with the remedy.
        }
        throw new IllegalArgumentException(quote(text) + " is not an address; write HOST:PORT, like 127.0.0.1:9084");
    }

    /** Parses one URI, or several with commas between them, as in {@code hive.metastore.uris}. */
    public static List<HostAndPort> metastoreUris(String text) {
        return thriftUris(text, "a metastore", DEFAULT_METASTORE_PORT);
    }

    public static List<HostAndPort> thriftUris(String text, String kind, int defaultPort) {
        return Arrays.stream(text.split(",", -1))
                .map(uri -> thriftUri(uri.strip(), kind, defaultPort))
                .toList();
    }

    private static HostAndPort thriftUri(String uri, String kind, int defaultPort) {
        String address = uri.replaceFirst("(?i)^thrift://", "").replaceFirst("/$", "");
        try {
            return hostAndPort(address.matches(".*:\\d+") ? address : address + ":" + defaultPort);
        } catch (IllegalArgumentException e) {
            // What stands before an @ or after a ; may be a password.
            String shown = uri.replaceFirst("[^/]*@", "...@").replaceFirst(";.*", ";...");
            throw new IllegalArgumentException(quote(shown) + " is not " + kind + " URI; write thrift://HOST:PORT", e);
        }
    }

    public static String format(long number) {
        return number == UNLIMITED ? "unlimited" : String.format(Locale.ROOT, "%,d", number);
    }

    /** Writes a size in the largest unit that it fills, rounded down. */
    public static String formatBytes(long bytes) {
        MeasureUnit unit = SIZE_UNITS.stream()
                .filter(candidate -> candidate.size == 1
                        || bytes >= 10 * candidate.size
                        || (bytes > 0 && bytes % candidate.size == 0))
                .findFirst()
                .orElseThrow();
        return bytes == UNLIMITED
                ? "unlimited"
                : bytes / unit.size + unit.names.get(0).toUpperCase(Locale.ROOT);
    }

    public static String format(Count count) {
        if (count.isExact()) {
            return format(count.atLeast());
        }
        return count.atLeast() == 0 ? "unknown" : "over " + format(count.atLeast() - 1);
    }

    public static String format(Duration duration) {
        long millis = duration.toMillis();
        // "60s" reads better than "1m", and "24h" than "1d".
        MeasureUnit unit = TIME_UNITS.stream()
                .filter(candidate ->
                        millis % candidate.size == 0 && (millis > candidate.size || candidate.size <= 1000))
                .findFirst()
                .orElseThrow();
        return millis / unit.size + unit.names.get(0);
    }

    public static String format(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static String quote(String text) {
        return "\"" + text + "\"";
    }
}
