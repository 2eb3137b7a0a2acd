package io.hmsguard.cli;

import com.google.common.collect.ImmutableMap;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.Values;
import io.hmsguard.schema.CompatibilityReport;
import io.hmsguard.schema.SchemaPublisher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "schema",
        description = "Check or publish a table's next Avro schema.",
        subcommands = {SchemaCommand.CheckSchema.class, SchemaCommand.PublishSchema.class})
final class SchemaCommand {
    @Command(
            name = "check",
            sortOptions = false,
            description = "Say whether a file is a safe next version. The exit status is 1 if it is not.")
    static final class CheckSchema implements Callable<Integer> {
        @Mixin
        SchemaOptions options;

        @Mixin
        Output output;

        @Override
        public Integer call() throws ConfigException, IOException {
            CompatibilityReport assessment = options.run(SchemaPublisher::check, CompatibilityReport::invalid);
            if (output.json) {
                output.printJson(fields(assessment));
            } else {
                describe(assessment).forEach(output::line);
                output.line(options.file + (assessment.isSafe() ? " is" : " is not") + " a safe next schema for "
                        + options.table + ".");
            }
            return assessment.isSafe() ? Main.FINE : Main.ANSWER_IS_NO;
        }
    }

    @Command(
            name = "publish",
            sortOptions = false,
            description = "Write the next numbered schema file, and point the table to it. Prints its URL.")
    static final class PublishSchema implements Callable<Integer> {
        @Mixin
        SchemaOptions options;

        @Option(
                names = "--merge",
                description =
                        "Unite it with the current schema: keep every field, give new ones defaults, widen types.")
        boolean merge;

        @Option(names = "--dry-run", description = "Show the difference, and change nothing.")
        boolean dryRun;

        @Mixin
        Output output;

        @Override
        public Integer call() throws ConfigException, IOException {
            SchemaPublisher.PublishResult result = options.run(
                    (publisher, schema) -> publisher.publish(schema, merge, dryRun),
                    fault -> SchemaPublisher.PublishResult.refused(CompatibilityReport.invalid(fault)));
            if (output.json) {
                Map<String, Object> report = new LinkedHashMap<>(Map.of("status", Values.format(result.status())));
                report.put("url", result.url());
                report.putAll(fields(result.assessment()));
                output.printJson(report);
            } else {
                printText(result);
            }
            return result.status() == SchemaPublisher.PublishStatus.REFUSED ? Main.ANSWER_IS_NO : Main.FINE;
        }

        /** A real run prints only the URL on standard output, for a script to take. */
        private void printText(SchemaPublisher.PublishResult result) {
            Consumer<String> report = dryRun ? output::line : output::remark;
            describe(result.assessment()).forEach(report);
            report.accept(
                    switch (result.status()) {
                        case PUBLISHED ->
                            "Published for " + options.table + ". For Flume's flume.avro.schema.url header:";
                        case UNCHANGED -> "Nothing to change: " + options.table + " has this schema already, at:";
                        case ALIGNED -> "The stored columns of " + options.table + " now match its schema, at:";
                        case WOULD_PUBLISH -> "Nothing was changed. It would be published at:";
                        case REFUSED -> options.file + " is not published.";
                    });
            if (!result.url().isEmpty()) {
                output.line(result.url());
            }
        }
    }

    public static List<String> describe(CompatibilityReport assessment) {
        List<String> lines = new ArrayList<>();
        assessment.differences().forEach(difference -> lines.add("  " + difference));
        assessment.warnings().forEach(warning -> lines.add("warning: " + warning));
        assessment.problems().forEach(problem -> lines.add("error: " + problem));
        return lines;
    }

    public static Map<String, Object> fields(CompatibilityReport assessment) {
        Map<String, Object> fields = new LinkedHashMap<>(Map.of("safe", assessment.isSafe()));
        fields.put(
                "differences",
                assessment.differences().stream()
                        .map(it -> ImmutableMap.of(
                                "kind",
                                Values.format(it.kind()),
                                "column",
                                it.column(),
                                "before",
                                it.before(),
                                "after",
                                it.after()))
                        .toList());
        fields.put("problems", assessment.problems());
        fields.put("warnings", assessment.warnings());
        return fields;
    }
}
