package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.PolicyReader;
import io.hmsguard.config.Problem;
import io.hmsguard.config.SettingsReader;
import io.hmsguard.dataset.DatasetReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Check settings, policy or dataset files. Needs no network.")
final class CheckCommand implements Callable<Integer> {
    /** One file's result. */
    record Report(String file, boolean valid, List<Problem> problems) {}

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "For a settings file, its policy is checked too.")
    List<Path> files;

    @Mixin
    CommonOptions common;

    @Mixin
    Output output;

    @Override
    public Integer call() throws IOException {
        List<Report> reports = new ArrayList<>();
        Stream.concat(Stream.ofNullable(common.config), files.stream())
                .distinct()
                .forEach(file -> check(file, true, reports));
        if (output.json) {
            output.printJson(Map.of("files", reports));
        } else {
            for (Report report : reports) {
                report.problems.forEach(problem -> output.line(problem.toString()));
                if (report.valid) {
                    output.line(report.file + ": ok");
                }
            }
        }
        return reports.stream().allMatch(Report::valid) ? Main.FINE : Main.ANSWER_IS_NO;
    }

    private static void check(Path path, boolean ofAnyKind, List<Report> reports) {
        try {
            ConfigFile file = ConfigFile.read(path);
            Path policy = null;
            if (ofAnyKind && file.looksLikeDataset()) {
                DatasetReader.read(file);
            } else if (ofAnyKind && file.looksLikeSettings()) {
                policy = new SettingsReader(System.getenv())
                        .read(file, SettingsReader.Flags.NONE)
                        .policy();
            } else {
                PolicyReader.read(file);
            }
            reports.add(new Report(path.toString(), true, List.of()));
            if (policy != null) {
                check(policy, false, reports);
            }
        } catch (ConfigException e) {
            reports.add(new Report(path.toString(), false, e.problems()));
        }
    }
}
