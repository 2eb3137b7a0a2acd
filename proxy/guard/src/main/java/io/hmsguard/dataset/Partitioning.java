package io.hmsguard.dataset;

import io.hmsguard.metastore.Column;
import io.hmsguard.warehouse.Layout;
import io.hmsguard.warehouse.PathTemplate;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A dataset's partition keys, and the ways in which its folders may spell their values. */
public record Partitioning(List<Column> keys, List<Layout> layouts, boolean byTime) {
    static final Partitioning NONE = by(List.of(), null);

    private static final List<Column> TIME_KEYS = Stream.of("year", "month", "day", "hour", "minute")
            .map(name -> new Column(name, "int", ""))
            .toList();

    static Partitioning by(List<Column> keys, @Nullable PathTemplate template) {
        return new Partitioning(keys, List.of(new Layout(keys, template)), false);
    }

    static Partitioning byTime(@Nullable PathTemplate template) {
        if (template != null) {
            return new Partitioning(TIME_KEYS, List.of(new Layout(TIME_KEYS, template)), true);
        }
        // CDAP's TimePartitionedFileSet ends a folder's name with the time in milliseconds.
        List<Column> withMillis = Stream.concat(TIME_KEYS.stream(), Stream.of(new Column("millis", "bigint", "")))
                .toList();
        return new Partitioning(
                TIME_KEYS,
                List.of(
                        new Layout(TIME_KEYS, null),
                        new Layout(TIME_KEYS, new PathTemplate("{year}/{month}/{day}/{hour}/{minute}")),
                        new Layout(TIME_KEYS, new PathTemplate("{year}-{month}-{day}/{hour}-{minute}")),
                        new Layout(withMillis, new PathTemplate("{year}-{month}-{day}/{hour}-{minute}.{millis}"))),
                true);
    }

    int depth() {
        return layouts.stream().mapToInt(Layout::depth).max().orElse(0);
    }

    /** Returns the values of the partition in that folder, or empty if the folder is not a partition. */
    Optional<List<String>> valuesOf(String folder) {
        return layouts.stream()
                .flatMap(layout -> layout.placeOf(folder).stream())
                .filter(place -> place.folder().equals(folder))
                .map(place -> place.values().subList(0, keys.size()))
                .filter(values -> !byTime || isTime(values))
                .findFirst();
    }

    List<String> canonical(List<String> values) {
        return layouts.get(0).canonical(values);
    }

    /** Describes a partition's folder for messages. */
    String pattern() {
        PathTemplate template = layouts.get(0).template();
        return template != null
                ? template.toString()
                : keys.stream().map(key -> key.name() + "=<" + key.type() + ">").collect(Collectors.joining("/"));
    }

    private static boolean isTime(List<String> values) {
        try {
            int[] parts = values.stream().mapToInt(Integer::parseInt).toArray();
            return LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4])
                            .getYear()
                    >= 0;
        } catch (NumberFormatException | DateTimeException e) {
            return false;
        }
    }
}
