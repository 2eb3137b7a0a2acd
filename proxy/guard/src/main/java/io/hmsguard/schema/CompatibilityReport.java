package io.hmsguard.schema;

import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.SchemaEvolution.EarlierSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The verdict on whether a schema is a safe next version.
 *
 * @param problems why it is not; empty if it is
 * @param warnings what Avro allows, but some reader does not
 */
public record CompatibilityReport(List<ColumnDifference> differences, List<String> problems, List<String> warnings) {
    public CompatibilityReport {
        differences = ColumnDifference.withoutShifts(differences);
    }

    public static CompatibilityReport invalid(InvalidSchemaException fault) {
        return new CompatibilityReport(List.of(), List.of("The schema " + fault.problem()), List.of());
    }

    /** The earlier versions come oldest first. If there are none, the differences are those from the stored columns. */
    static CompatibilityReport of(
            AvroSchema next, HiveTable table, List<EarlierSchema> earlier, Compatibility demanded, List<String> notes) {
        List<Column> before = earlier.isEmpty()
                ? table.columns()
                : earlier.get(earlier.size() - 1).schema().columns();
        List<ColumnDifference> differences = ColumnDifference.between(before, next.columns());
        List<String> problems = new ArrayList<>(SchemaEvolution.problems(next, earlier, demanded.transitive()));
        try {
            next.checkColumns(table.keys());
            next.checkAfter(earlier);
        } catch (InvalidSchemaException e) {
            problems.add("The schema " + e.problem());
        }
        return new CompatibilityReport(
                differences,
                problems,
                Stream.concat(notes.stream(), SchemaWarnings.of(next, differences).stream())
                        .toList());
    }

    public boolean isSafe() {
        return problems.isEmpty();
    }

    CompatibilityReport withProblem(String problem) {
        return new CompatibilityReport(
                differences,
                Stream.concat(problems.stream(), Stream.of(problem)).toList(),
                warnings);
    }

    /** Adds a problem if engines cannot open the URL that the table is about to get. */
    CompatibilityReport objectingToUrl(String url, String remedy) {
        return EngineUrls.objectionTo(url)
                .map(why -> withProblem("Hive and Spark could not open " + url + ": " + why + ". " + remedy))
                .orElse(this);
    }

    CompatibilityReport withWarnings(List<String> more) {
        return new CompatibilityReport(
                differences,
                problems,
                Stream.concat(warnings.stream(), more.stream()).distinct().toList());
    }

    /** Makes each removal a problem, since an overtaken publisher cannot have meant to remove what the other added. */
    CompatibilityReport objectingToRemovals(String overtakenBy) {
        return differences.stream()
                .filter(difference -> difference.kind() == ColumnDifference.DifferenceKind.REMOVED)
                .map(removal -> overtakenBy + " has just been published with column \"" + removal.column()
                        + "\", which this schema would remove. Use --merge.")
                .reduce(this, CompatibilityReport::withProblem, (first, second) -> second);
    }
}
