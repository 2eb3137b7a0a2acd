package io.hmsguard.warehouse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.PartitionNames;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How the folders below a table's location stand for its partitions. */
public record Layout(List<Column> keys, @Nullable PathTemplate template) {
    /**
     * A partition, and its folder below the table's location.
     *
     * @param values the values under which the partition is to be registered
     * @param spelling the values as the folder has them, under which another tool may have registered it
     */
    public record PartitionFolder(List<String> values, List<String> spelling, String folder) {}

    /** Files are looked for this deep below a partition's folder, since Impala reads subfolders too. */
    public static final int MAX_SUBFOLDERS = 6;

    private static final String FRACTION = "-?\\d+(\\.\\d+)?";
    private static final Pattern DIGITS = Pattern.compile("\\d{1,2}");

    /** Returns why no folder can fit the layout, or an empty string. */
    public String problem() {
        Set<String> names = keys.stream()
                .map(key -> key.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        return template == null || keys.isEmpty() || template.keys().equals(names)
                ? ""
                : "path-template " + template + " must name exactly the table's keys: " + String.join(", ", names);
    }

    public boolean isTooDeep(String folder) {
        return CharMatcher.is('/').countIn(folder) >= depth() + MAX_SUBFOLDERS;
    }

    /** Returns the partition whose files lie in that folder. It has no values if the table has no keys. */
    public Optional<PartitionFolder> placeOf(String folder) {
        List<String> steps = Splitter.on('/').omitEmptyStrings().splitToList(folder);
        if (steps.size() < depth() || !problem().isEmpty()) {
            return Optional.empty();
        }
        String path = String.join("/", steps.subList(0, depth()));
        List<String> values = new ArrayList<>();
        for (Column key : keys) {
            String prefix = key.name() + "=";
            String written = template != null
                    ? template.read(path).get(key.name().toLowerCase(Locale.ROOT))
                    : steps.get(values.size()).regionMatches(true, 0, prefix, 0, prefix.length())
                            ? steps.get(values.size()).substring(prefix.length())
                            : null;
            if (written == null || !fits(key, PartitionNames.unescape(written))) {
                return Optional.empty();
            }
            values.add(PartitionNames.unescape(written));
        }
        return Optional.of(new PartitionFolder(canonical(values), values, path));
    }

    /**
     * Strips leading zeros from whole numbers. Spellings that then agree are one partition, and only this form is
     * registered, since Impala looks {@code hour=07} up as 7.
     */
    public List<String> canonical(List<String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> i < keys.size() && keys.get(i).isWholeNumber() && Longs.tryParse(values.get(i)) != null
                        ? Long.toString(Long.parseLong(values.get(i)))
                        : values.get(i))
                .toList();
    }

    /** Returns how many folders deep a partition is. */
    public int depth() {
        return template == null || keys.isEmpty() ? keys.size() : template.depth();
    }

    /** One partition with a value that its type cannot hold would keep Impala from loading the table. */
    private static boolean fits(Column key, String value) {
        if (value.equals(PartitionNames.NULL_VALUE)) {
            return true;
        }
        Long number = Longs.tryParse(value);
        return switch (key.type().toLowerCase(Locale.ROOT).replaceFirst("\\(.*", "")) {
            case "tinyint" -> number != null && number == number.byteValue();
            case "smallint" -> number != null && number == number.shortValue();
            case "int" -> number != null && number == number.intValue();
            case "bigint" -> number != null;
            case "date" -> isDate(value);
            case "boolean" -> value.equals("true") || value.equals("false");
            case "float", "double" -> value.matches(FRACTION);
            case "decimal" -> value.matches(FRACTION) && fitsDecimal(key.type(), new BigDecimal(value));
            case "timestamp" ->
                value.matches(".{10}( ([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d+)?)?")
                        && isDate(value.substring(0, 10));
            case "char", "varchar" ->
                !value.isEmpty()
                        && value.length()
                                <= Objects.requireNonNullElse(
                                        Ints.tryParse(key.type().replaceAll("\\D", "")), 0);
            case "string" -> !value.isEmpty() && value.length() <= 256;
            default -> false;
        };
    }

    /** Hive takes a plain {@code decimal} for (10, 0). */
    private static boolean fitsDecimal(String type, BigDecimal value) {
        List<Integer> sizes = DIGITS.matcher(type)
                .results()
                .map(size -> Integer.parseInt(size.group()))
                .toList();
        int precision = sizes.isEmpty() ? 10 : sizes.get(0);
        int scale = sizes.size() < 2 ? 0 : sizes.get(1);
        return value.stripTrailingZeros().scale() <= scale
                && value.abs().compareTo(BigDecimal.ONE.scaleByPowerOfTen(precision - scale)) < 0;
    }

    private static boolean isDate(String value) {
        try {
            return LocalDate.parse(value).toString().equals(value);
        } catch (DateTimeParseException e) {
            return false;
        }
    }
}
