package io.hmsguard.doctor;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The findings of one run, the worst first.
 *
 * @param finished false if the metastore was lost before the last table
 * @param advice suggestions about the metastore itself, which are not findings about the warehouse
 */
public record DoctorReport(
        Instant time,
        Subject subject,
        long tables,
        long partitions,
        List<DoctorFinding> findings,
        boolean finished,
        List<String> advice) {
    /** What the doctor was asked to examine. With no pattern, that is every table. */
    public record Subject(List<String> metastores, List<String> patterns) {
        public String describe() {
            return (patterns.isEmpty() ? "All tables" : "Tables " + String.join(", ", patterns))
                    + " of the metastore at " + String.join(", ", metastores);
        }
    }

    public DoctorReport {
        findings = findings.stream()
                .sorted(Comparator.comparing(DoctorFinding::severity)
                        .thenComparing(DoctorFinding::table)
                        .thenComparing(DoctorFinding::fault))
                .toList();
    }

    /** The advice is about scans of large tables, so it also becomes part of the remedy for each. */
    public DoctorReport withAdvice(List<String> given) {
        List<DoctorFinding> advised = findings.stream()
                .map(it -> it.fault() == FindingKind.TOO_MANY_PARTITIONS ? it.withRemedies(given) : it)
                .toList();
        return new DoctorReport(time, subject, tables, partitions, advised, finished, given);
    }

    public List<DoctorFinding> findings(Severity severity) {
        return findings.stream().filter(it -> it.severity() == severity).toList();
    }

    public String extent() {
        return FindingCounter.counted(tables, "table") + " with " + FindingCounter.counted(partitions, "partition");
    }

    public String conclusion() {
        String counts = Arrays.stream(Severity.values())
                .filter(severity -> !findings(severity).isEmpty())
                .map(severity -> severity.counted(findings(severity).size()))
                .collect(Collectors.joining(", "));
        return (finished ? "Examined " : "Lost the metastore after ") + extent() + ": "
                + (counts.isEmpty() ? "nothing found" : counts) + ".";
    }

    /** Renders a page that needs no other file. */
    public String html() {
        StringOutput page = new StringOutput();
        TemplateEngine.createPrecompiled(ContentType.Html)
                .render("doctor/report.jte", Map.<String, Object>of("report", this), page);
        return page.toString();
    }
}
