package io.hmsguard.schema;

import io.hmsguard.metastore.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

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
        MOVED
    }

    public static List<ColumnDifference> between(List<Column> before, List<Column> after) {
        Map<String, Integer> positions = new LinkedHashMap<>();
        IntStream.range(0, before.size())
                .forEach(i -> positions.put(before.get(i).name(), i));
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
                        DifferenceKind.MOVED, column.name(), "position " + (was + 1), "position " + (i + 1)));
            }
        }
        positions.forEach((name, was) -> differences.add(new ColumnDifference(
                DifferenceKind.REMOVED, name, before.get(was).type(), "")));
        return differences;
    }

    @Override
    public String toString() {
        return switch (kind) {
            case ADDED -> "+ " + column + " " + after;
            case REMOVED -> "- " + column + " " + before;
            case RETYPED, MOVED -> "~ " + column + " " + before + " -> " + after;
        };
    }
}
