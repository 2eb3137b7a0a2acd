package io.hmsguard.doctor;

import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The keys that together say when a partition's data is from: a date, or a year, month and day, with any hour and minute.
 *
 * @param dateOfRow gives yyyymmdd, or {@link KeyColumn#NONE}
 */
record TimeAxis(List<KeyColumn> keys, IntUnaryOperator dateOfRow) {
    private static final String YEAR = "year|yr|yyyy|y";
    private static final String MONTH = "month|mon|mo|mm|m";
    private static final String DAY = "day|dd|d";
    private static final String ANY_UNIT = String.join("|", YEAR, MONTH, DAY, "hour|hr|hh|h|minute|min|mi");

    static Optional<TimeAxis> in(List<KeyColumn> keys) {
        List<KeyColumn> units = keys.stream()
                .filter(key -> isNamed(key, ANY_UNIT) && key.holdsSmallNumbers())
                .toList();
        Optional<KeyColumn> date = keys.stream().filter(KeyColumn::holdsDates).findFirst();
        if (date.isPresent()) {
            return Optional.of(new TimeAxis(
                    keys.stream()
                            .filter(key -> key.equals(date.get()) || units.contains(key))
                            .toList(),
                    date.get()::date));
        }
        KeyColumn year = first(units, YEAR);
        KeyColumn month = first(units, MONTH);
        KeyColumn day = first(units, DAY);
        if (year == null || month == null) {
            return Optional.empty();
        }
        return Optional.of(new TimeAxis(
                units,
                row -> KeyColumn.dateOf(year.number(row), month.number(row), day == null ? 1 : day.number(row))));
    }

    private static @Nullable KeyColumn first(List<KeyColumn> keys, String unit) {
        return keys.stream().filter(key -> isNamed(key, unit)).findFirst().orElse(null);
    }

    private static boolean isNamed(KeyColumn key, String unit) {
        return key.name().matches("(?i)(.*_)?(" + unit + ")");
    }
}
