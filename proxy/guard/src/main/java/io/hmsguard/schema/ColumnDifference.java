package io.hmsguard.schema;

import io.hmsguard.metastore.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How one column differs between two schemas.
 *
 * @param before its type or position before; empty for an added column
 * @param after the same afterwards; empty for a removed column
 */
public record ColumnDifference(DifferenceKind kind, String column, String before, String after) {
    /** The ways in which a column can differ. */
    public enum DifferenceKind {
        ADDED,
        REMOVED,
        RETYPED,
        MOVED,
        /** The column has another position only because others were added, removed or moved. */
        SHIFTED
    }

    public static List<ColumnDifference> between(List<Column> before, List<Column> after) {
        Map<String, Integer> positions = new LinkedHashMap<>();
        IntStream.range(0, before.size())
                .forEach(i -> positions.put(before.get(i).name(), i));
        Set<Integer> inOrder = longestAscending(after.stream()
                .flatMap(column -> Stream.ofNullable(positions.get(column.name())))
                .toList());
        List<ColumnDifference> differences = new ArrayList<>();
        for (int i = 0; i < after.size(); i++) {
            Column column = after.get(i);
            Integer was = positions.remove(column.name());
            if (was == null) {
                differences.add(new ColumnDifference(DifferenceKind.ADDED, column.name(), "", column.type()));
                continue;
            }
            if (!before.get(was).type().equals(column.type())) {
                differences.add(new ColumnDifference(
                        DifferenceKind.RETYPED, column.name(), before.get(was).type(), column.type()));
            }
            if (was != i) {
                differences.add(new ColumnDifference(
                        inOrder.contains(was) ? DifferenceKind.SHIFTED : DifferenceKind.MOVED,
                        column.name(),
                        "position " + (was + 1),
                        "position " + (i + 1)));
            }
        }
        positions.forEach((name, was) -> differences.add(new ColumnDifference(
                DifferenceKind.REMOVED, name, before.get(was).type(), "")));
        return differences;
    }

    /** Returns the most positions that keep their order, so that the fewest columns count as moved. */
    private static Set<Integer> longestAscending(List<Integer> positions) {
        NavigableSet<Integer> runEnds = new TreeSet<>();
        Map<Integer, Integer> previous = new HashMap<>();
        for (int position : new LinkedHashSet<>(positions)) {
            Optional.ofNullable(runEnds.higher(position)).ifPresent(runEnds::remove);
            Optional.ofNullable(runEnds.lower(position)).ifPresent(lower -> previous.put(position, lower));
            runEnds.add(position);
        }
        return Stream.iterate(runEnds.pollLast(), Objects::nonNull, previous::get)
                .collect(Collectors.toSet());
    }

    /** Returns what is worth showing: one removed column shifts all that follow it. */
    public static List<ColumnDifference> withoutShifts(List<ColumnDifference> differences) {
        return differences.stream()
                .filter(it -> it.kind != DifferenceKind.SHIFTED)
                .toList();
    }

    @Override
    public String toString() {
        return switch (kind) {
            case ADDED -> "+ " + column + " " + after;
            case REMOVED -> "- " + column + " " + before;
            case RETYPED, MOVED, SHIFTED -> "~ " + column + " " + before + " -> " + after;
        };
    }
}
