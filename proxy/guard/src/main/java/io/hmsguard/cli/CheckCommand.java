package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ConfigProblem;
import io.hmsguard.dataset.DatasetReader;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.policy.PolicyReader;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Check settings, policy or dataset files. Needs no network.")
final class CheckCommand implements Callable<Integer> {
    /** One file's result. */
    record Report(String file, boolean valid, List<ConfigProblem> problems) {}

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
                .forEach(file -> check(file, null, reports));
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

    /** The owner is the settings that name this file as their policy; with none, the file may be of any kind. */
    private void check(Path path, @Nullable Settings owner, List<Report> reports) {
        try {
            ConfigFile file = ConfigFile.read(path);
            Settings settings = null;
            if (owner == null && ConfigKind.of(file) == ConfigKind.DATASET) {
                DatasetReader.read(file);
            } else if (owner == null && ConfigKind.of(file) == ConfigKind.SETTINGS) {
                settings = new SettingsReader(System.getenv()).read(file, SettingsReader.Flags.NONE);
            } else {
                PolicyReader.read(file, root -> demandFileSystem(root, owner));
            }
            reports.add(new Report(path.toString(), true, List.of()));
            if (settings != null && settings.policy() != null) {
                check(settings.policy(), settings, reports);
            }
        } catch (ConfigException e) {
            reports.add(new Report(path.toString(), false, e.problems()));
        }
    }

    private void demandFileSystem(Location root, @Nullable Settings owner) {
        try (HadoopFileSystems hadoop =
                new HadoopFileSystems(new HadoopSite((owner != null ? owner : common.offlineSettings()).relay()))) {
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
