package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.Values;
import io.hmsguard.settings.DatabaseSettings;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateMove;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "state", description = "Manage the guard's stored state.", subcommands = StateCommand.Move.class)
final class StateCommand {
    @Command(
            name = "move",
            sortOptions = false,
            description = "Copy the state folder into the empty database that the settings name. Stop the guard first.")
    static final class Move implements Callable<Integer> {
        @Mixin
        CommonOptions common;

        @Mixin
        Output output;

        @Override
        public Integer call() throws ConfigException, IOException {
            Settings settings = common.offlineSettings();
            DatabaseSettings database = settings.database();
            if (database == null) {
                throw new IOException("there is no database to move to. Set database.url in the file of --config");
            }
            StateMove.MovedRows result = StateMove.run(settings.stateDir(), database);
            if (output.json) {
                output.printJson(result);
            } else if (result.alreadyMoved()) {
                output.line(settings.stateDir() + " is already in the database " + database + ". Nothing was changed.");
            } else {
                output.line("Copied " + settings.stateDir() + " into the database " + database + ":");
                output.table(result.rows().entrySet().stream()
                        .map(table -> List.of(table.getKey(), Values.format(table.getValue())))
                        .toList());
            }
            return Main.FINE;
        }
    }

    private StateCommand() {}
}
