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
 * What one run found, the worst first.
 *
 * @param finished false if the metastore was lost before the last table
 */
public record Report(Instant time, long tables, long partitions, List<Finding> findings, boolean finished) {
    public Report {
        findings = findings.stream()
                .sorted(Comparator.comparing(Finding::severity)
                        .thenComparing(Finding::table)
                        .thenComparing(Finding::fault))
                .toList();
    }

    public List<Finding> findings(Severity severity) {
        return findings.stream().filter(it -> it.severity() == severity).toList();
    }

    public String extent() {
        return Tally.counted(tables, "table") + " with " + Tally.counted(partitions, "partition");
    }

    public String conclusion() {
        String counts = Arrays.stream(Severity.values())
                .filter(severity -> !findings(severity).isEmpty())
                .map(severity -> severity.counted(findings(severity).size()))
                .collect(Collectors.joining(", "));
        return (finished ? "Examined " : "Lost the metastore after ") + extent() + ": "
                + (counts.isEmpty() ? "nothing found" : counts) + ".";
    }

    /** One page that needs no other file. */
    public String html() {
        StringOutput page = new StringOutput();
        TemplateEngine.createPrecompiled(ContentType.Html)
                .render("doctor/report.jte", Map.<String, Object>of("report", this), page);
        return page.toString();
    }
}
