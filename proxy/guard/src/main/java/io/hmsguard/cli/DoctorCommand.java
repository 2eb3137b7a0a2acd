package io.hmsguard.cli;

import com.google.common.util.concurrent.RateLimiter;
import io.hmsguard.cache.CachePolicy;
import io.hmsguard.cache.ListenerCheck;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.Values;
import io.hmsguard.doctor.Doctor;
import io.hmsguard.doctor.DoctorReport;
import io.hmsguard.doctor.DoctorScope;
import io.hmsguard.doctor.MetastoreCheck;
import io.hmsguard.files.FailureText;
import io.hmsguard.freshness.FreshnessPolicy;
import io.hmsguard.policy.Policy;
import io.hmsguard.policy.TablePattern;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "doctor",
        sortOptions = false,
        description = "Examine a warehouse, and say what to mend. The exit status is 1 if there are findings.")
final class DoctorCommand implements Callable<Integer> {
    private static final int MAX_SAMPLE = 10_000;

    @Option(
            names = "--tables",
            paramLabel = "PATTERN",
            split = ",",
            description = "Only these tables, as DATABASE.TABLE with * and ? (default: all).")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--max-partitions",
            paramLabel = "N",
            converter = Converters.WholeNumber.class,
            description = "Report tables with more partitions than this (default: ${DEFAULT-VALUE}).")
    long maxPartitions = 10_000;

    @Option(
            names = "--sample",
            paramLabel = "N",
            converter = Converters.WholeNumber.class,
            description = "Look into this many partitions of each table (default: ${DEFAULT-VALUE}).")
    long sample = 300;

    @Option(names = "--html", paramLabel = "FILE", description = "Also write the report as a web page.")
    @Nullable
    Path html;

    @Mixin
    MetastoreOptions connection;

    @Mixin
    Output output;

    @Spec
    CommandSpec command;

    @Override
    public Integer call() throws ConfigException, IOException {
        checkOptions();
        List<TablePattern> patterns = patterns();
        Settings settings = connection.settings();
        Policy policy = CommonOptions.policy(settings.policy());
        DoctorScope scope = new DoctorScope(
                settings.metastore().uris(),
                patterns,
                maxPartitions,
                (int) sample,
                DoctorScope.PAGE,
                policy.section(FreshnessPolicy.class));
        RateLimiter pace = RateLimiter.create(1);
        Consumer<String> progress = step -> {
            if (pace.tryAcquire()) {
                output.remark(step);
            }
        };
        DoctorReport report = MetastoreOptions.connect(settings, (metastore, hadoop) -> {
            List<String> advice = new ArrayList<>(MetastoreCheck.advice(metastore));
            if (policy.section(CachePolicy.class).isUsed()) {
                // This has a connection of its own, since a metastore can hang up after it has denied the log.
                MetastoreOptions.connect(settings, (own, unused) -> ListenerCheck.advice(own, HadoopSite.userName()))
                        .ifPresent(advice::add);
            }
            return new Doctor(metastore, HadoopSite.userName(), scope, InstantSource.system(), progress)
                    .examine(hadoop)
                    .withAdvice(advice);
        });
        new DoctorOutput(output).print(report);
        if (html != null) {
            try {
                Files.writeString(html, report.html());
            } catch (IOException e) {
                throw new IOException("cannot write " + html + ": " + FailureText.describe(e), e);
            }
        }
        if (!report.finished()) {
            throw new IOException("lost the metastore, so the report is not complete. Run again when it is back");
        }
        return report.findings().isEmpty() ? Main.FINE : Main.ANSWER_IS_NO;
    }

    /** Checks the options first, because the run can be long. */
    private void checkOptions() {
        if (sample < 1 || sample > MAX_SAMPLE) {
            throw usage("--sample must be from 1 to " + Values.format(MAX_SAMPLE));
        }
        if (html != null) {
            Path folder = html.toAbsolutePath().getParent();
            if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(html)) {
                throw usage("cannot write " + html + ": --html takes a file in a folder that exists");
            }
        }
    }

    private List<TablePattern> patterns() {
        try {
            return tables.stream().map(TablePattern::new).toList();
        } catch (IllegalArgumentException e) {
            throw usage("--tables: " + e.getMessage());
        }
    }

    private ParameterException usage(String problem) {
        return new ParameterException(command.commandLine(), problem);
    }
}
