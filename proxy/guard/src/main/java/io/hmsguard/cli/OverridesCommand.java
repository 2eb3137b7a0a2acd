package io.hmsguard.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.UrlEscapers;
import io.hmsguard.config.ConfigException;
import io.hmsguard.override.OverrideScope;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "overrides", sortOptions = false, description = "List the blocks and exceptions in force, or end one.")
final class OverridesCommand implements Callable<Integer> {
    @Option(names = "--end", paramLabel = "ID", description = "End this override now.")
    @Nullable
    String end;

    @Option(names = "--all", description = "Also list those that have ended.")
    boolean all;

    @Mixin
    AdminOptions guard;

    @Mixin
    Output output;

    @Override
    public Integer call() throws ConfigException, IOException, InterruptedException {
        JsonNode reply = end == null
                ? guard.get("/api/v1/overrides?all=" + all)
                : guard.send(
                        "DELETE",
                        AdminOptions.withQuery(
                                "/api/v1/overrides/"
                                        + UrlEscapers.urlPathSegmentEscaper().escape(end),
                                Map.of("by", author())),
                        "");
        if (output.json) {
            output.printJson(reply);
        } else if (end != null) {
            output.line("The override for " + scopeOf(reply) + " ended at " + Output.time(reply.path("ended")) + ".");
        } else {
            printList(reply);
        }
        return Main.FINE;
    }

    private void printList(JsonNode reply) {
        if (!reply.path("current").asBoolean()) {
            output.remark("The guard cannot read its state store, so these are the overrides that it last knew.");
        }
        output.table(
                List.of("ID", "ACTION", "FOR", "STATE", "UNTIL", "BY", "REASON"),
                reply.path("overrides")
                        .valueStream()
                        .map(override -> List.of(
                                override.path("id").asText(),
                                override.path("action").asText(),
                                scopeOf(override),
                                override.path("state").asText(),
                                Output.time(override.path(override.hasNonNull("ended") ? "ended" : "expires")),
                                override.path("createdBy").asText(),
                                override.path("reason").asText())),
                "No override is in force.");
    }

    static String scopeOf(JsonNode override) {
        return OverrideScope.of(
                        override.path("user").asText(""),
                        override.path("address").asText(""),
                        override.path("table").asText(""))
                .describe();
    }

    /** The token's file belongs to the guard's user, so admins often come through sudo. */
    static String author() {
        return Objects.requireNonNullElse(System.getenv("SUDO_USER"), System.getProperty("user.name", ""));
    }
}
