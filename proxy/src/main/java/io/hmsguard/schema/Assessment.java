package io.hmsguard.schema;

import io.hmsguard.config.Compatibility;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HiveTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Whether a schema is a safe next version.
 *
 * @param problems why it is not; empty if it is
 * @param warnings what Avro allows, but some reader does not
 */
public record Assessment(List<Difference> differences, List<String> problems, List<String> warnings) {
    public static Assessment invalid(InvalidSchemaException fault) {
        return new Assessment(List.of(), List.of("The schema " + fault.problem()), List.of());
    }

    /** The earlier versions come oldest first. With none, it is compared with the table's stored columns. */
    static Assessment of(
            AvroSchema next,
            HiveTable table,
            List<Evolution.Earlier> earlier,
            Compatibility demanded,
            List<String> notes) {
        List<Column> before = earlier.isEmpty()
                ? table.columns()
                : earlier.get(earlier.size() - 1).schema().columns();
        List<Difference> differences = Difference.between(before, next.columns());
        List<String> problems = new ArrayList<>(Evolution.problems(next, earlier, demanded.transitive()));
        try {
            next.checkColumns(table.keys());
            next.checkAfter(earlier);
        } catch (InvalidSchemaException e) {
            problems.add("The schema " + e.problem());
        }
        return new Assessment(
                differences,
                problems,
                Stream.concat(notes.stream(), Hazards.of(next, differences).stream())
                        .toList());
    }

    public boolean isSafe() {
        return problems.isEmpty();
    }

    Assessment withProblem(String problem) {
        return new Assessment(
                differences,
                Stream.concat(problems.stream(), Stream.of(problem)).toList(),
                warnings);
    }

    /** For the URL that the table is about to get. */
    Assessment objectingToUrl(String url, String remedy) {
        return EngineUrls.objectionTo(url)
                .map(why -> withProblem("Hive and Spark could not open " + url + ": " + why + ". " + remedy))
                .orElse(this);
    }

    Assessment withWarnings(List<String> more) {
        return new Assessment(
                differences,
                problems,
                Stream.concat(warnings.stream(), more.stream()).distinct().toList());
    }

    /** For a publisher that has been overtaken, and so cannot have meant to remove what the other added. */
    Assessment objectingToRemovals(String overtakenBy) {
        return differences.stream()
                .filter(difference -> difference.kind() == Difference.Kind.REMOVED)
                .map(removal -> overtakenBy + " has just been published with column \"" + removal.column()
                        + "\", which this schema would remove. Use --merge.")
                .reduce(this, Assessment::withProblem, (first, second) -> second);
    }
}
