package io.hmsguard.doctor;

import com.google.common.base.Strings;
import io.hmsguard.metastore.Column;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Picks some of a stream of partition names. A tenth are the newest, since writers are at work there. The rest are
 * spread evenly by their hashes, so a second run looks at the same ones.
 */
final class PartitionSample {
    private static final int PADDED_LENGTH = 20;

    private record RankedName<R extends Comparable<R>>(R rank, String name) {}

    /** The names with the greatest ranks. */
    private static final class TopNames<R extends Comparable<R>> {
        private final Comparator<RankedName<R>> order =
                Comparator.<RankedName<R>, R>comparing(RankedName::rank).thenComparing(RankedName::name);
        private final TreeSet<RankedName<R>> kept = new TreeSet<>(order);
        private final int size;

        TopNames(int size) {
            this.size = size;
        }

        void offer(R rank, String name) {
            kept.add(new RankedName<>(rank, name));
            if (kept.size() > size) {
                kept.pollFirst();
            }
        }

        Stream<String> names() {
            return kept.descendingSet().stream().map(RankedName::name);
        }
    }

    private final int size;
    private final List<Boolean> namedLikeTime;
    private final TopNames<String> newest;
    private final TopNames<Long> spread;

    PartitionSample(int size, List<Column> keys) {
        this.namedLikeTime =
                keys.stream().map(key -> TimeKeys.isNamedLikeTime(key.name())).toList();
        this.size = size;
        this.newest = new TopNames<>(Math.max(1, size / 10));
        this.spread = new TopNames<>(size);
    }

    void offer(String name, List<String> values) {
        newest.offer(timeIn(values), name);
        spread.offer(KeyColumn.hash(name), name);
    }

    /** Returns the values that start with a digit, so that later times sort later. The likeliest times come first. */
    private String timeIn(List<String> values) {
        StringBuilder dates = new StringBuilder();
        StringBuilder units = new StringBuilder();
        StringBuilder others = new StringBuilder();
        for (int i = 0; i < values.size(); i++) {
            String value = values.get(i);
            if (!value.isEmpty() && Character.isDigit(value.charAt(0))) {
                (KeyColumn.isDate(value) ? dates : namedLikeTime.get(i) ? units : others)
                        .append(StringUtils.isNumeric(value) ? Strings.padStart(value, PADDED_LENGTH, '0') : value)
                        .append(' ');
            }
        }
        return dates.append(units).append(others).toString();
    }

    List<String> names() {
        return Stream.concat(newest.names(), spread.names())
                .distinct()
                .limit(size)
                .sorted()
                .toList();
    }
}
