package io.hmsguard.doctor;

import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The keys that together say when a partition's data is from: a date, or a year, month and day, with any hour and minute.
 *
 * @param dateOfRow gives yyyymmdd, or {@link KeyColumn#NONE}
 */
record TimeKeys(List<KeyColumn> keys, IntUnaryOperator dateOfRow) {
    private static final String ANY_PREFIX = "(.*_)?";
    private static final String YEAR = "year|yr|yyyy|y";
    private static final String MONTH = "month|mon|mo|mm|m";
    private static final String DAY = "day|dd|d";
    private static final String TIME_OF_DAY = "hour|hr|hh|h|minute|min|mi";

    static Optional<TimeKeys> in(List<KeyColumn> keys) {
        return keys.stream()
                .filter(KeyColumn::holdsDates)
                .<IntUnaryOperator>map(key -> key::date)
                .findFirst()
                .or(() -> dateInParts(keys))
                .map(date -> new TimeKeys(
                        keys.stream().filter(key -> belongs(key, date)).toList(), date));
    }

    static boolean isNamedLikeTime(String key) {
        return isNamed(key, ANY_PREFIX, String.join("|", YEAR, MONTH, DAY, TIME_OF_DAY));
    }

    /** Builds dates from keys with one prefix, such as {@code event_year} and {@code event_month}. */
    private static Optional<IntUnaryOperator> dateInParts(List<KeyColumn> keys) {
        KeyColumn month = first(keys, ANY_PREFIX, MONTH);
        if (month == null) {
            return Optional.empty();
        }
        String prefix = Pattern.quote(month.name().substring(0, month.name().lastIndexOf('_') + 1));
        KeyColumn year = first(keys, prefix, YEAR);
        KeyColumn day = first(keys, prefix, DAY);
        if (year == null) {
            return Optional.empty();
        }
        IntUnaryOperator date =
                row -> KeyColumn.dateOf(year.number(row), month.number(row), day == null ? 1 : day.number(row));
        return month.inMostRows(row -> date.applyAsInt(row) != KeyColumn.NONE) ? Optional.of(date) : Optional.empty();
    }

    /** A name is not enough: {@code maturity_year} is not the year of the data. */
    private static boolean belongs(KeyColumn key, IntUnaryOperator date) {
        return key.inMostRows(row -> key.date(row) != KeyColumn.NONE && key.date(row) == date.applyAsInt(row))
                || (isNamed(key.name(), ANY_PREFIX, TIME_OF_DAY) && key.holdsSmallNumbers())
                || repeats(key, YEAR, row -> date.applyAsInt(row) / 10_000)
                || repeats(key, MONTH, row -> date.applyAsInt(row) / 100 % 100)
                || repeats(key, DAY, row -> date.applyAsInt(row) % 100);
    }

    private static boolean repeats(KeyColumn key, String unit, IntUnaryOperator part) {
        return isNamed(key.name(), ANY_PREFIX, unit) && key.inMostRows(row -> key.number(row) == part.applyAsInt(row));
    }

    private static @Nullable KeyColumn first(List<KeyColumn> keys, String prefix, String unit) {
        return keys.stream()
                .filter(key -> isNamed(key.name(), prefix, unit) && key.holdsSmallNumbers())
                .findFirst()
                .orElse(null);
    }

    private static boolean isNamed(String key, String prefix, String unit) {
        return key.matches("(?i)" + prefix + "(" + unit + ")");
    }
}
