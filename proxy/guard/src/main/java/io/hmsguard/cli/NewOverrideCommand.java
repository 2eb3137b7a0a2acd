package io.hmsguard.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.config.ConfigException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that make an override. The guard checks the values, so that every way in has the same rules. */
abstract class NewOverrideCommand implements Callable<Integer> {
    @Command(
            name = "block",
            sortOptions = false,
            description = "Refuse the calls of a user or an address, or on a table, for a while.")
    static final class Block extends NewOverrideCommand {
        Block() {
            super("block", "Blocked ");
        }
    }

    @Command(
            name = "allow",
            sortOptions = false,
            description = "Let a user, an address or a table past the partition limits for a while, paced.")
    static final class Allow extends NewOverrideCommand {
        Allow() {
            super("allow", "Allowed ");
        }
    }

    @Option(names = "--user", paramLabel = "U", description = "The user's exact name.")
    String user = "";

    @Option(names = "--address", paramLabel = "A", description = "An IP address or a CIDR range.")
    String address = "";

    @Option(names = "--table", paramLabel = "DB.T", description = "A table, or a pattern such as 'risk.*'.")
    String table = "";

    @Option(
            names = "--for",
            paramLabel = "SPAN",
            required = true,
            description = "How long it holds, such as 2h; at most 30d.")
    String span;

    @Option(names = "--reason", paramLabel = "TEXT", required = true, description = "Why. A blocked caller sees this.")
    String reason;

    @Mixin
    AdminOptions guard;

    @Mixin
    Output output;

    private final String action;
    private final String done;

    NewOverrideCommand(String action, String done) {
        this.action = action;
        this.done = done;
    }

    @Override
    public Integer call() throws ConfigException, IOException, InterruptedException {
        String body = new JsonMapper()
                .writeValueAsString(Map.of(
                        "action",
                        action,
                        "user",
                        user,
                        "address",
                        address,
                        "table",
                        table,
                        "for",
                        span,
                        "reason",
                        reason,
                        "by",
                        OverridesCommand.author()));
        JsonNode override = guard.send("POST", "/api/v1/overrides", body);
        if (output.json) {
            output.printJson(override);
        } else {
            output.line(done + OverridesCommand.scopeOf(override) + " until " + Output.time(override.path("expires"))
                    + ".");
            output.line("To end it sooner: hms-guard overrides --end "
                    + override.path("id").asText());
        }
        return Main.FINE;
    }
}
