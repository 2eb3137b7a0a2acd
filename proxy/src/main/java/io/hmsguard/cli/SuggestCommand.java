package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.Settings;
import io.hmsguard.config.Values;
import io.hmsguard.incident.Suggestion;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "suggest", description = "Print a policy that fits the recorded traffic.", sortOptions = false)
final class SuggestCommand implements Callable<Integer> {
    @Option(
            names = "--since",
            paramLabel = "SPAN",
            converter = Converters.Span.class,
            description = "How far back to go (default: 7d).")
    Duration since = Duration.ofDays(7);

    @Mixin
    CommonOptions common;

    @Mixin
    Output output;

    @Override
    public Integer call() throws ConfigException, IOException {
        Settings settings = common.offlineSettings();
        Suggestion suggestion = CommonOptions.feedTraffic(settings, since, new Suggestion(settings.catalogUsers()));
        if (suggestion.listings() == 0) {
            throw new IOException("no partition listing was recorded in the last " + Values.format(since)
                    + ". Run the guard with \"mode: observe\" first, or go further back with --since");
        }
        String policy = suggestion.toYaml(Values.format(since));
        if (output.json) {
            output.printJson(Map.of("policy", policy));
        } else {
            output.print(policy);
        }
        return Main.FINE;
    }
}
