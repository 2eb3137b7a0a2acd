package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ConfigProblem;
import io.hmsguard.dataset.DatasetReader;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Check settings, policy or dataset files. Needs no network.")
final class CheckCommand implements Callable<Integer> {
    /** One file's result. */
    record FileReport(String file, boolean valid, List<ConfigProblem> problems) {
        FileReport withCanonicalPath() {
            String path = Path.of(file).toAbsolutePath().normalize().toString();
            return new FileReport(
                    path,
                    valid,
                    problems.stream()
                            .map(problem -> new ConfigProblem(path, problem.line(), problem.message()))
                            .toList());
        }
    }

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "For a settings file, its policy is checked too.")
    List<Path> files;

    @Mixin
    CommonOptions common;

    @Mixin
    Output output;

    @Override
    public Integer call() throws IOException {
        List<FileReport> reports = new ArrayList<>();
        Stream.concat(Stream.ofNullable(common.config), files.stream()).forEach(file -> check(file, null, reports));
        // A policy can be named both directly and by a settings file.
        Set<FileReport> seen = new HashSet<>();
        reports.removeIf(report -> !seen.add(report.withCanonicalPath()));
        if (output.json) {
            output.printJson(Map.of("files", reports));
        } else {
            for (FileReport report : reports) {
                report.problems.forEach(problem -> output.line(problem.toString()));
                if (report.valid) {
                    output.line(report.file + ": ok");
                }
            }
        }
        return reports.stream().allMatch(FileReport::valid) ? Main.FINE : Main.ANSWER_IS_NO;
    }

    /** Checks a file that settings name as a policy, and any other file as the kind that its keys suggest. */
    private void check(Path path, @Nullable Settings namedBy, List<FileReport> reports) {
        try {
            ConfigFile file = ConfigFile.read(path);
            Settings settings = null;
            if (namedBy == null && ConfigKind.of(file) == ConfigKind.DATASET) {
                DatasetReader.read(file);
            } else if (namedBy == null && ConfigKind.of(file) == ConfigKind.SETTINGS) {
                settings = new SettingsReader(System.getenv()).read(file, SettingsReader.Flags.NONE);
            } else {
                Features.POLICY_READER
                        .read(file, root -> demandFileSystem(root, namedBy))
                        .expired()
                        .forEach(expiry -> output.remark(path + ": the rule \"" + expiry.rule() + "\" expired at "
                                + expiry.at() + ", and does nothing"));
            }
            reports.add(new FileReport(path.toString(), true, List.of()));
            if (settings != null && settings.policy() != null) {
                check(settings.policy(), settings, reports);
            }
        } catch (ConfigException e) {
            reports.add(new FileReport(path.toString(), false, e.problems()));
        }
    }

    private void demandFileSystem(Location root, @Nullable Settings namedBy) {
        try (HadoopFileSystems hadoop =
                new HadoopFileSystems(new HadoopSite((namedBy != null ? namedBy : common.offlineSettings()).relay()))) {
            hadoop.demandFileSystem(root);
        } catch (ConfigException | IOException e) {
            // The settings may be for another host, which matters only for a file system that they could add.
            if (!HadoopFileSystems.isBuiltIn(root.scheme())) {
                throw new IllegalArgumentException(
                        "cannot look for a file system for " + root.scheme() + "://. " + e.getMessage(), e);
            }
        }
    }
}
