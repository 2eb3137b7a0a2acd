package io.hmsguard.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import io.hmsguard.config.ConfigException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "changes",
        sortOptions = false,
        description = "Show who created, altered or dropped what, newest first.")
final class ChangesCommand implements Callable<Integer> {
    @Option(names = "--table", paramLabel = "DB.T", description = "Only this table or database.")
    String table = "";

    @Option(names = "--user", paramLabel = "U", description = "Only this user.")
    String user = "";

    @Option(
            names = "--search",
            paramLabel = "WORDS",
            description = "Only changes with all these words, such as drop or denied.")
    String words = "";

    @Option(names = "--since", paramLabel = "SPAN", description = "How far back to go (default: all that is kept).")
    String since = "";

    @Option(names = "--limit", paramLabel = "N", description = "How many to show (default: 100).")
    String limit = "";

    @Mixin
    AdminOptions guard;

    @Mixin
    Output output;

    @Override
    public Integer call() throws ConfigException, IOException, InterruptedException {
        JsonNode reply = guard.get(AdminOptions.withQuery(
                "/api/v1/changes", Map.of("table", table, "user", user, "q", words, "period", since, "limit", limit)));
        if (output.json) {
            output.printJson(reply);
            return Main.FINE;
        }
        output.table(
                List.of("TIME", "USER", "ADDRESS", "METHOD", "TABLE", "OUTCOME", "CALLS", "DETAIL"),
                reply.path("changes")
                        .valueStream()
                        .map(change -> List.of(
                                Output.time(change.path("time")),
                                change.path("user").asText(),
                                change.path("address").asText(),
                                change.path("method").asText(),
                                change.path("table").asText()
                                        + (change.hasNonNull("to")
                                                ? " to " + change.path("to").asText()
                                                : ""),
                                change.path("outcome").asText(),
                                change.path("calls").asText(),
                                Ascii.truncate(change.path("detail").asText(), 80, "..."))),
                "No recorded change matches.");
        if (reply.hasNonNull("next")) {
            output.remark("There are older ones. Narrow the search, or raise --limit.");
        }
        return Main.FINE;
    }
}
