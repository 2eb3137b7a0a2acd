package io.hmsguard.cli;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.hmsguard.config.Values;
import io.hmsguard.doctor.CoarserLayouts;
import io.hmsguard.doctor.DoctorFinding;
import io.hmsguard.doctor.DoctorReport;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Prints the doctor's report. */
record DoctorOutput(Output output) {
    void print(DoctorReport report) throws IOException {
        if (output.json) {
            output.printJson(fields(report));
            return;
        }
        for (DoctorFinding finding : report.findings()) {
            print(finding);
            output.line("");
        }
        output.line(report.subject().describe() + ".");
        output.line(report.conclusion());
        report.advice().forEach(advice -> output.remark("advice: " + advice));
    }

    private void print(DoctorFinding finding) {
        output.line(Values.format(finding.severity()) + ": " + finding.table() + " [" + Values.format(finding.fault())
                + "]");
        output.line("  " + finding.summary());
        finding.examples().shown().forEach(example -> output.line("    " + example));
        if (finding.examples().more() > 0) {
            output.line("    and " + Values.format(finding.examples().more()) + " more");
        }
        CoarserLayouts layouts = finding.layouts();
        if (layouts != null) {
            output.line("  Distinct values: "
                    + layouts.keys().stream()
                            .map(key -> key.name() + " " + Values.format(key.values()))
                            .collect(Collectors.joining("; ")));
            int width = Values.format(layouts.partitions()).length();
            output.line("    " + Values.format(layouts.partitions()) + "  as it is");
            for (CoarserLayouts.CoarserLayout layout : layouts.coarser()) {
                output.line("    " + Strings.padStart(Values.format(layout.partitions()), width, ' ') + "  "
                        + layout.description());
            }
        }
        output.line("  Remedy: " + finding.remedy());
    }

    private static Map<String, Object> fields(DoctorReport report) {
        return ImmutableMap.of(
                "time",
                report.time().toString(),
                "metastores",
                report.subject().metastores(),
                "patterns",
                report.subject().patterns(),
                "finished",
                report.finished(),
                "tables",
                report.tables(),
                "partitions",
                report.partitions(),
                "advice",
                report.advice(),
                "findings",
                report.findings().stream().map(DoctorOutput::fields).toList());
    }

    private static Map<String, Object> fields(DoctorFinding finding) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("severity", Values.format(finding.severity()));
        fields.put("kind", Values.format(finding.fault()));
        fields.put("table", finding.table());
        fields.put("summary", finding.summary());
        fields.put("examples", finding.examples().shown());
        fields.put("more", finding.examples().more());
        fields.put("remedy", finding.remedy());
        CoarserLayouts layouts = finding.layouts();
        if (layouts != null) {
            fields.put("partitions", layouts.partitions());
            fields.put("keys", layouts.keys());
            fields.put(
                    "layouts",
                    layouts.coarser().stream().map(DoctorOutput::fields).toList());
        }
        return fields;
    }

    private static Map<String, Object> fields(CoarserLayouts.CoarserLayout layout) {
        Map<String, Object> fields = new LinkedHashMap<>(Map.of("description", layout.description()));
        if (layout.without() != null) {
            fields.put("without", layout.without());
        }
        if (layout.period() != null) {
            fields.put("period", Values.format(layout.period()));
        }
        fields.put("partitions", layout.partitions());
        return fields;
    }
}
