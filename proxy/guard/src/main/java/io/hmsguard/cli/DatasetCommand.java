package io.hmsguard.cli;

import com.google.common.base.Ticker;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.Values;
import io.hmsguard.dataset.Dataset;
import io.hmsguard.dataset.DatasetApplyPlanner;
import io.hmsguard.dataset.DatasetDropPlanner;
import io.hmsguard.dataset.DatasetPlan;
import io.hmsguard.dataset.DatasetReader;
import io.hmsguard.dataset.ProgressLog;
import io.hmsguard.schema.Compatibility;
import io.hmsguard.schema.SchemaVersion;
import io.hmsguard.settings.Settings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dataset",
        description = "Make a folder of files an external table, as a YAML file declares it.",
        subcommands = {DatasetCommand.Apply.class, DatasetCommand.Truncate.class, DatasetCommand.Drop.class})
final class DatasetCommand {
    private enum DatasetStatus {
        CHANGED,
        UNCHANGED,
        WOULD_CHANGE,
        DECLINED,
        REFUSED
    }

    /** Makes a plan, shows it, carries it out and reports. */
    private abstract static class PlanningCommand implements Callable<Integer> {
        @Parameters(paramLabel = "FILE.yaml", description = "The dataset.")
        Path file;

        @Option(names = "--dry-run", description = "Show the plan, and change nothing.")
        boolean dryRun;

        @Mixin
        MetastoreOptions connection;

        @Mixin
        Output output;

        abstract MetastoreOptions.MetastoreTask<DatasetPlan> planner(
                Dataset dataset, Settings settings, ProgressLog progress) throws ConfigException, IOException;

        boolean isAgreed(DatasetPlan plan) throws IOException {
            return true;
        }

        @Override
        public Integer call() throws ConfigException, IOException {
            Settings settings = connection.settings();
            Dataset dataset = DatasetReader.read(ConfigFile.read(file));
            MetastoreOptions.MetastoreTask<DatasetPlan> planner =
                    planner(dataset, settings, new ProgressLog(output::remark, Ticker.systemTicker()));
            return MetastoreOptions.connect(
                    settings, (metastore, hadoop) -> run(dataset, planner.run(metastore, hadoop)));
        }

        private int run(Dataset dataset, DatasetPlan plan) throws IOException {
            List<String> findings = SchemaCommand.describe(plan.assessment());
            if (!output.json) {
                if (!plan.isRefused()) {
                    plan.steps().forEach(step -> output.line("plan: " + step.description()));
                }
                findings.forEach(output::line);
            }
            DatasetStatus status = carryOut(plan);
            if (output.json) {
                output.printJson(report(dataset, plan, status));
            } else {
                SchemaCommand.describe(plan.assessment()).stream()
                        .filter(line -> !findings.contains(line))
                        .forEach(output::line);
                output.line(conclusion(plan, status));
            }
            return status == DatasetStatus.REFUSED || status == DatasetStatus.DECLINED ? Main.ANSWER_IS_NO : Main.FINE;
        }

        private DatasetStatus carryOut(DatasetPlan plan) throws IOException {
            if (plan.isRefused()) {
                return DatasetStatus.REFUSED;
            } else if (plan.steps().isEmpty()) {
                return DatasetStatus.UNCHANGED;
            } else if (dryRun) {
                return DatasetStatus.WOULD_CHANGE;
            } else if (!isAgreed(plan)) {
                return DatasetStatus.DECLINED;
            }
            plan.carryOut();
            return plan.isRefused() ? DatasetStatus.REFUSED : DatasetStatus.CHANGED;
        }

        private static String conclusion(DatasetPlan plan, DatasetStatus status) {
            return switch (status) {
                case CHANGED -> "Done.";
                case UNCHANGED -> "Nothing to change.";
                case WOULD_CHANGE -> "Nothing was changed, since this is a dry run.";
                case DECLINED -> "Nothing was changed.";
                case REFUSED ->
                    plan.isBegun()
                            ? "Stopped, with %d of %d steps done."
                                    .formatted(
                                            plan.steps().stream()
                                                    .filter(DatasetPlan.PlannedStep::done)
                                                    .count(),
                                            plan.steps().size())
                            : "Nothing was changed.";
            };
        }

        private static Map<String, Object> report(Dataset dataset, DatasetPlan plan, DatasetStatus status) {
            Map<String, Object> report = new LinkedHashMap<>(Map.of("status", Values.format(status)));
            report.put("table", dataset.table().toString());
            report.put("steps", plan.steps());
            report.put("partitions", plan.partitions());
            report.putAll(SchemaCommand.fields(plan.assessment()));
            report.remove("safe"); // The status already says whether the change is safe.
            return report;
        }
    }

    @Command(
            name = "apply",
            sortOptions = false,
            description = "Create or update the table, and register the partitions that are on disk.")
    static final class Apply extends PlanningCommand {
        @Mixin
        CompatibilityOption compatibility;

        @Override
        MetastoreOptions.MetastoreTask<DatasetPlan> planner(Dataset dataset, Settings settings, ProgressLog progress)
                throws ConfigException, IOException {
            Compatibility demanded = compatibility.demandedOf(dataset.table(), settings);
            List<SchemaVersion> history = CommonOptions.schemaHistory(settings, dataset.table());
            return (metastore, hadoop) ->
                    new DatasetApplyPlanner(dataset, metastore, hadoop, progress).apply(demanded, history);
        }
    }

    /** A command that removes something, and so asks for confirmation first. */
    private abstract static class ConfirmingCommand extends PlanningCommand {
        @Option(
                names = {"--yes", "-y"},
                description = "Do not ask first.")
        boolean yes;

        @Override
        boolean isAgreed(DatasetPlan plan) throws IOException {
            if (yes) {
                return true;
            }
            output.remark("Really " + plan.steps().get(0).description() + "? [y/N]");
            String answer = new BufferedReader(new InputStreamReader(System.in, Charset.defaultCharset())).readLine();
            if (answer == null) {
                throw new IOException("there is nobody to answer, so nothing was changed. Pass --yes");
            }
            return answer.strip().matches("(?i)y|yes");
        }
    }

    @Command(name = "truncate", sortOptions = false, description = "Drop the table's partitions. The files stay.")
    static final class Truncate extends ConfirmingCommand {
        @Override
        MetastoreOptions.MetastoreTask<DatasetPlan> planner(Dataset dataset, Settings settings, ProgressLog progress) {
            return (metastore, hadoop) -> new DatasetDropPlanner(dataset, metastore, hadoop, progress).truncate();
        }
    }

    @Command(name = "drop", sortOptions = false, description = "Drop the table. The files stay.")
    static final class Drop extends ConfirmingCommand {
        @Override
        MetastoreOptions.MetastoreTask<DatasetPlan> planner(Dataset dataset, Settings settings, ProgressLog progress) {
            return (metastore, hadoop) -> new DatasetDropPlanner(dataset, metastore, hadoop, progress).drop();
        }
    }
}
