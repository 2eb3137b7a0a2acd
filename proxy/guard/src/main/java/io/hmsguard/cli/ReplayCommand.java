package io.hmsguard.cli;

import static io.hmsguard.config.Values.format;

import io.hmsguard.config.ConfigException;
import io.hmsguard.partition.PartitionPolicy;
import io.hmsguard.partition.TrafficReplay;
import io.hmsguard.partition.TrafficReplay.VerdictChange;
import io.hmsguard.policy.Policy;
import io.hmsguard.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "replay",
        sortOptions = false,
        description = "Try a policy on recorded traffic. The exit status is 1 if it would newly refuse anything.")
final class ReplayCommand implements Callable<Integer> {
    private record ReportSection(VerdictChange change, String key, String title) {}

    /** One line of the report. */
    record ReportLine(
            String table, String user, String address, String rule, long calls, long size, boolean sizeIsExact) {}

    private static final List<ReportSection> SECTIONS = List.of(
            new ReportSection(VerdictChange.NEWLY_REFUSED, "newlyRefused", "Newly refused"),
            new ReportSection(
                    VerdictChange.WOULD_BE_REFUSED, "wouldBeRefused", "Served, but refused once the rule is enforced"),
            new ReportSection(VerdictChange.NEWLY_PASSED, "newlyPassed", "Newly passed"),
            new ReportSection(VerdictChange.UNKNOWN, "unknown", "Verdict unknown, as the record has no exact size"));

    @Option(names = "--policy", paramLabel = "FILE", required = true, description = "The policy to try.")
    Path policyFile;

    @Option(
            names = "--since",
            paramLabel = "SPAN",
            converter = Converters.TimeSpan.class,
            description = "How far back to go (default: 24h).")
    Duration since = Duration.ofHours(24);

    @Mixin
    CommonOptions common;

    @Mixin
    Output output;

    @Override
    public Integer call() throws ConfigException, IOException {
        Settings settings = common.offlineSettings();
        Policy policy = CommonOptions.policy(policyFile);
        TrafficReplay replay = CommonOptions.feedTraffic(
                settings,
                since,
                new TrafficReplay(
                        policy.section(PartitionPolicy.class),
                        settings.catalogUsers(),
                        CommonOptions.grouping(settings, policy)));
        if (output.json) {
            printJson(replay);
        } else {
            printText(replay);
        }
        return replay.groups(VerdictChange.NEWLY_REFUSED).isEmpty() ? Main.FINE : Main.ANSWER_IS_NO;
    }

    private void printJson(TrafficReplay replay) throws IOException {
        Map<String, Object> report = new LinkedHashMap<>(Map.of("listings", replay.listings()));
        for (ReportSection section : SECTIONS) {
            report.put(
                    section.key,
                    replay.groups(section.change).stream()
                            .map(group -> new ReportLine(
                                    group.table().toString(),
                                    group.caller().user(),
                                    group.caller().addressText(),
                                    group.rule(),
                                    group.calls(),
                                    group.largest().atLeast(),
                                    group.largest().isExact()))
                            .toList());
        }
        output.printJson(report);
    }

    private void printText(TrafficReplay replay) {
        output.line("Replayed " + format(replay.listings()) + " listings of the last " + format(since) + " against "
                + policyFile + ".");
        long unchanged = replay.listings();
        for (ReportSection section : SECTIONS) {
            List<TrafficReplay.ListingGroup> groups = replay.groups(section.change);
            long calls =
                    groups.stream().mapToLong(TrafficReplay.ListingGroup::calls).sum();
            unchanged -= calls;
            if (calls > 0) {
                output.line("");
                output.line(section.title + ": " + format(calls));
                List<List<String>> rows =
                        new ArrayList<>(List.of(List.of("TABLE", "USER", "ADDRESS", "RULE", "CALLS", "LARGEST")));
                groups.forEach(group -> rows.add(List.of(
                        group.table().toString(),
                        group.caller().user(),
                        group.caller().addressText(),
                        group.rule(),
                        format(group.calls()),
                        format(group.largest()))));
                output.table(rows);
            }
        }
        output.line("");
        output.line("Unchanged: " + format(unchanged));
    }
}
