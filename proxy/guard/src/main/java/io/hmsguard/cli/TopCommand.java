package io.hmsguard.cli;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.callers.CallersFeature;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.Values;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "top", sortOptions = false, description = "Show who loads the metastore now, heaviest first.")
final class TopCommand implements Callable<Integer> {
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    /** More would push the heaviest callers off the screen. */
    private static final int WATCHED_ROWS = 20;

    @Option(names = "--watch", description = "Show the 20 heaviest anew every 2 seconds, until Ctrl-C.")
    boolean watch;

    @Mixin
    AdminOptions guard;

    @Mixin
    Output output;

    @Override
    public Integer call() throws ConfigException, IOException, InterruptedException {
        show();
        while (watch && !output.isClosed()) {
            Thread.sleep(INTERVAL.toMillis());
            show();
        }
        return Main.FINE;
    }

    private void show() throws ConfigException, IOException, InterruptedException {
        JsonNode reply = guard.get("/api/v1/callers");
        if (output.json) {
            output.printJson(reply);
            return;
        }
        CallersFeature.CallerList list = JsonMapper.builder()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build()
                .treeToValue(reply, CallersFeature.CallerList.class);
        if (watch) {
            output.print(CommandLine.Help.Ansi.AUTO.enabled() ? CLEAR_SCREEN : "\n");
            output.line("Callers at " + InstantSource.system().instant().truncatedTo(ChronoUnit.SECONDS));
        }
        boolean inFleet =
                list.callers().stream().anyMatch(caller -> !caller.guard().isEmpty());
        output.table(
                List.of("USER", "ADDRESS", "SHARE", "CALLS/S", "RUNNING", "WAITING", inFleet ? "GUARD" : ""),
                list.callers().stream()
                        .limit(watch ? WATCHED_ROWS : Long.MAX_VALUE)
                        .map(caller -> List.of(
                                caller.user(),
                                caller.address(),
                                caller.shareText(),
                                caller.rateText(),
                                Values.format(caller.running()),
                                Values.format(caller.waiting()),
                                caller.guard())),
                "Nobody is calling now.");
        if (!list.complete()) {
            output.remark("These are only one guard's callers. Those of the others cannot be read from the database.");
        }
    }
}
