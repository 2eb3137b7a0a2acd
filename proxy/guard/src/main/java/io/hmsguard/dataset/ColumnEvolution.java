package io.hmsguard.dataset;

import io.hmsguard.metastore.Column;
import io.hmsguard.schema.ColumnDifference;
import io.hmsguard.schema.Compatibility;
import io.hmsguard.schema.CompatibilityReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Checks a table's next columns where no Avro schema resolves old files. Some engine reads each format by position and
 * some other by name, so only what is safe both ways passes: new columns at the end, and wider types.
 */
final class ColumnEvolution {
    private static final List<String> WHOLE_NUMBERS = List.of("tinyint", "smallint", "int", "bigint");

    private ColumnEvolution() {}

    static CompatibilityReport assess(
            List<Column> stored, List<Column> next, StorageFormat storage, Compatibility demanded) {
        List<ColumnDifference> differences = ColumnDifference.between(normalised(stored), next);
        List<String> faults = new ArrayList<>();
        List<String> moved = new ArrayList<>();
        for (ColumnDifference difference : differences) {
            switch (difference.kind()) {
                case ADDED -> {}
                case MOVED, SHIFTED -> moved.add(difference.column());
                case REMOVED ->
                    faults.add("Column \"" + difference.column() + "\" is removed, but the files have it. Keep it.");
                case RETYPED ->
                    objectionTo(difference, storage, demanded)
                            .ifPresent(why -> faults.add(
                                    "Column \"%s\" changes from %s to %s, %s. Keep the type, and add a new column."
                                            .formatted(
                                                    difference.column(),
                                                    difference.before(),
                                                    difference.after(),
                                                    why)));
            }
        }
        if (!moved.isEmpty()) {
            faults.add("Columns are moved (" + String.join(", ", moved)
                    + "), so readers that go by position would mix them up. Add new columns at the end.");
        }
        return demanded == Compatibility.NONE
                ? new CompatibilityReport(differences, List.of(), faults)
                : new CompatibilityReport(differences, faults, List.of());
    }

    /** Returns the columns in lower case and with no spaces in types, whichever client stored them. */
    static List<Column> normalised(List<Column> columns) {
        return columns.stream()
                .map(column -> new Column(
                        column.name().toLowerCase(Locale.ROOT),
                        column.type().toLowerCase(Locale.ROOT).replace(" ", ""),
                        column.comment()))
                .toList();
    }

    private static Optional<String> objectionTo(
            ColumnDifference change, StorageFormat storage, Compatibility demanded) {
        if (!widens(change.before(), change.after())) {
            return Optional.of("which not every reader follows");
        } else if (storage.is(StorageFormat.Format.PARQUET) && !change.before().startsWith("varchar")) {
            return Optional.of("and Spark 3 does not widen a Parquet file's numbers");
        }
        return demanded.isForward()
                ? Optional.of("so readers of the old columns cannot read new files")
                : Optional.empty();
    }

    private static boolean widens(String from, String to) {
        if (from.startsWith("varchar(")) {
            return to.equals("string") || (to.startsWith("varchar(") && lengthOf(to) > lengthOf(from));
        }
        return WHOLE_NUMBERS.contains(from)
                ? WHOLE_NUMBERS.indexOf(to) > WHOLE_NUMBERS.indexOf(from)
                : from.equals("float") && to.equals("double");
    }

    private static int lengthOf(String varchar) {
        return Integer.parseInt(varchar.replaceAll("\\D", ""));
    }
}
