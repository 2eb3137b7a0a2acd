package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.Values;
import io.hmsguard.partition.PartitionPolicy;
import io.hmsguard.partition.PolicySuggestion;
import io.hmsguard.policy.Policy;
import io.hmsguard.policy.PolicyReader;
import io.hmsguard.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "suggest", description = "Print a policy that fits the recorded traffic.", sortOptions = false)
final class SuggestCommand implements Callable<Integer> {
    @Option(
            names = "--since",
            paramLabel = "SPAN",
            converter = Converters.TimeSpan.class,
            description = "How far back to go (default: 7d).")
    Duration since = Duration.ofDays(7);

    @Option(
            names = "--policy",
            paramLabel = "FILE",
            description = "The policy to start from (default: the one that the guard runs with).")
    @Nullable
    Path policyFile;

    @Mixin
    CommonOptions common;

    @Mixin
    Output output;

    @Override
    public Integer call() throws ConfigException, IOException {
        Settings settings = common.offlineSettings();
        Path file =
                policyFile != null ? policyFile : PolicyLocation.find(settings).orElse(null);
        ConfigFile text = file == null ? PolicyReader.NO_FILE : ConfigFile.read(file);
        Policy current = Features.POLICY_READER.read(text);
        PolicySuggestion suggestion = CommonOptions.feedTraffic(
                settings,
                since,
                new PolicySuggestion(
                        settings.catalogUsers(),
                        current.section(PartitionPolicy.class),
                        CommonOptions.grouping(settings, current)));
        if (suggestion.listings() == 0) {
            throw new IOException("no partition listing was recorded in the last " + Values.format(since)
                    + ". Run the guard with \"mode: observe\" first, or go further back with --since");
        }
        String policy = suggestion.toYaml(
                text.text(), Values.format(since), InstantSource.system().instant());
        // Anchors or merge keys could make the edit invalid, and that must not reach a running guard.
        Features.POLICY_READER.read(new ConfigFile(Path.of("the suggestion"), policy));
        if (output.json) {
            output.printJson(Map.of("policy", policy));
        } else {
            output.print(policy);
        }
        return Main.FINE;
    }
}
