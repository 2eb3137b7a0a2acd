package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.hmsguard.testing.Schemas;
import java.io.IOException;
import java.util.List;

/**
 * One line of {@code changes.txt}.
 *
 * @param readBefore an SQL expression over the old schema
 * @param readAfter one over the new schema, which should give the same values
 * @param refusal words of the gate's refusal; empty if the change passes
 */
public record SampleChange(
        String name, String before, String after, String readBefore, String readAfter, String refusal) {
    public static List<SampleChange> all() throws IOException {
        return Resources.readLines(Resources.getResource(SampleChange.class, "changes.txt"), UTF_8).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(SampleChange::parse)
                .toList();
    }

    private static SampleChange parse(String line) {
        List<String> cells = Splitter.on('|').trimResults().splitToList(line);
        List<String> reads = Splitter.on(" -> ").splitToList(cells.get(3).isEmpty() ? "a" : cells.get(3));
        return new SampleChange(
                cells.get(0),
                schema(cells.get(1)),
                schema(cells.get(2)),
                reads.get(0),
                reads.get(reads.size() - 1),
                cells.get(4));
    }

    /** A whole schema, from the short form that the file describes. */
    public static String schema(String cell) {
        String fields = cell.replaceAll(
                        "decimal\\((\\d+),(\\d+)\\)",
                        "{'type':'bytes','logicalType':'decimal','precision':$1,'scale':$2}")
                .replaceAll("(\\w*char)\\((\\d+)\\)", "{'type':'string','logicalType':'$1','maxLength':$2}")
                .replaceAll("(int|long|string):([a-z-]+)", "{'type':'$1','logicalType':'$2'}");
        return fields.isEmpty()
                ? Schemas.V1
                : Schemas.record(
                        Schemas.ID, fields.startsWith("{'name'") ? fields : "{'name':'a','type':" + fields + "}");
    }

    public boolean passes() {
        return refusal.isEmpty();
    }

    @Override
    public String toString() {
        return name;
    }
}
