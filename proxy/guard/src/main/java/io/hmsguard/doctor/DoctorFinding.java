package io.hmsguard.doctor;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong with one table.
 *
 * @param table {@code db.table}, or {@code db.*} for a database that could not be listed
 * @param layouts present where the remedy is a coarser layout
 */
public record DoctorFinding(
        FindingKind fault,
        String table,
        String summary,
        Examples examples,
        String remedy,
        @Nullable CoarserLayouts layouts) {
    /** The first few of the files, columns or partitions at fault, and how many more there are. */
    public record Examples(List<String> shown, long more) {
        static final Examples NONE = new Examples(List.of(), 0);
    }

    DoctorFinding withRemedies(List<String> more) {
        String all = Stream.concat(Stream.of(remedy), more.stream()).collect(Collectors.joining(" "));
        return new DoctorFinding(fault, table, summary, examples, all, layouts);
    }

    public Severity severity() {
        return fault.severity();
    }
}
