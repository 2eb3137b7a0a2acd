package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import java.io.IOException;
import java.util.Objects;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line. */
@Command(
        name = "hms-guard",
        description = "A guard proxy for the Apache Hive metastore.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            ServeCommand.class,
            CheckCommand.class,
            ExplainCommand.class,
            ReplayCommand.class,
            SuggestCommand.class,
            TopCommand.class,
            NewOverrideCommand.Block.class,
            NewOverrideCommand.Allow.class,
            OverridesCommand.class,
            ChangesCommand.class,
            SchemaCommand.class,
            DatasetCommand.class,
            DoctorCommand.class,
            StateCommand.class
        })
public final class Main {
    static final int FINE = 0;
    static final int ANSWER_IS_NO = 1;
    static final int COULD_NOT_RUN = 2;

    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
        completion
                .getCommandSpec()
                .name("completion")
                .usageMessage()
                .description("Print a completion script for bash and zsh: source <(hms-guard completion)");
        return new CommandLine(new Main())
                .addSubcommand(completion)
                .setExpandAtFiles(false) // An argument such as "@hive#db.t" names a table, not a file.
                .setParameterExceptionHandler((failure, args) -> {
                    CommandLine command = failure.getCommandLine();
                    command.getErr().println("hms-guard: " + failure.getMessage());
                    CommandLine.UnmatchedArgumentException.printSuggestions(failure, command.getErr());
                    command.getErr()
                            .print(
                                    args.length == 0
                                            ? command.getUsageMessage()
                                            : command.getHelp().fullSynopsis());
                    command.getErr().flush();
                    return COULD_NOT_RUN;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (failure instanceof ConfigException) {
                        command.getErr().println(failure.getMessage());
                        return ANSWER_IS_NO;
                    } else if (failure instanceof IOException) {
                        command.getErr().println("hms-guard: " + failure.getMessage());
                    } else {
                        failure.printStackTrace(command.getErr());
                    }
                    return COULD_NOT_RUN;
                });
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "hms-guard "
                        + Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
