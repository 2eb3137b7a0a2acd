package io.hmsguard.doctor;

import io.hmsguard.config.Values;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a table is partitioned, and how many partitions it would have if it were partitioned more coarsely. */
public record CoarserLayouts(long partitions, List<KeyCardinality> keys, List<CoarserLayout> coarser) {
    /** A partition key, and how many values it takes. */
    public record KeyCardinality(String name, long values) {}

    /**
     * One alternative layout.
     *
     * @param without the key that the layout drops, if any
     * @param period the period that replaces the time keys, if any
     */
    public record CoarserLayout(
            String description,
            @Nullable String without,
            @Nullable Period period,
            long partitions) {}

    /** The stretch of time that one partition holds. */
    public enum Period {
        DAYS,
        MONTHS,
        /** History is kept by year, this year by month, and this month by day. */
        TIERED,
        YEARS;

        /** Dates are yyyymmdd, so a day, a month and a year never get the same number. */
        private int containing(int date, YearMonth now) {
            int month = date / 100;
            int year = month / 100;
            return switch (this) {
                case DAYS -> date;
                case MONTHS -> month;
                case YEARS -> year;
                case TIERED ->
                    year < now.getYear() ? year : month < now.getYear() * 100 + now.getMonthValue() ? month : date;
            };
        }

        private String describe(YearMonth now) {
            return this == TIERED
                    ? "years before " + now.getYear() + ", months before " + now + ", then days"
                    : Values.format(this);
        }
    }

    /** Finds the layouts that have fewer partitions than the present one, the finest first. */
    static CoarserLayouts of(PartitionIndex partitionIndex, YearMonth now) {
        List<KeyColumn> keys = partitionIndex.keys();
        List<CoarserLayout> found = new ArrayList<>();
        for (KeyColumn dropped : keys.size() > 1 ? keys : List.<KeyColumn>of()) {
            List<KeyColumn> kept = except(keys, List.of(dropped));
            long count = partitionIndex.countDistinct(row -> PartitionIndex.hashOf(kept, row));
            found.add(new CoarserLayout("without " + dropped.name(), dropped.name(), null, count));
        }
        TimeKeys.in(keys).ifPresent(time -> {
            for (Period period : Period.values()) {
                found.add(byPeriod(partitionIndex, time, period, null, now));
            }
            for (KeyColumn dropped : except(keys, time.keys())) {
                found.add(byPeriod(partitionIndex, time, Period.MONTHS, dropped, now));
            }
        });
        return new CoarserLayouts(
                partitionIndex.size(),
                keys.stream()
                        .map(key -> new KeyCardinality(key.name(), key.distinctValues()))
                        .toList(),
                found.stream()
                        .filter(layout -> layout.partitions < partitionIndex.size())
                        .sorted(Comparator.comparingLong(CoarserLayout::partitions)
                                .reversed())
                        .toList());
    }

    private static CoarserLayout byPeriod(
            PartitionIndex partitionIndex, TimeKeys time, Period period, @Nullable KeyColumn dropped, YearMonth now) {
        List<KeyColumn> kept = except(
                except(partitionIndex.keys(), time.keys()),
                Stream.ofNullable(dropped).toList());
        long count = partitionIndex.countDistinct(row -> {
            int date = time.dateOfRow().applyAsInt(row);
            // A partition with no date, such as the one for null, is merged with no other.
            long when = date == KeyColumn.NONE ? PartitionIndex.hashOf(time.keys(), row) : period.containing(date, now);
            return PartitionIndex.combine(PartitionIndex.hashOf(kept, row), when);
        });
        String description = time.keys().stream().map(KeyColumn::name).collect(Collectors.joining("/")) + " to "
                + period.describe(now);
        return dropped == null
                ? new CoarserLayout(description, null, period, count)
                : new CoarserLayout(description + ", without " + dropped.name(), dropped.name(), period, count);
    }

    private static List<KeyColumn> except(List<KeyColumn> keys, List<KeyColumn> unwanted) {
        return keys.stream().filter(key -> !unwanted.contains(key)).toList();
    }

    /** Returns the finest layout that has at most so many partitions. */
    Optional<CoarserLayout> finestWithin(long limit) {
        return coarser.stream().filter(layout -> layout.partitions <= limit).findFirst();
    }
}
