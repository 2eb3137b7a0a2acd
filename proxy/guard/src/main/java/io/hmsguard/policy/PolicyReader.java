package io.hmsguard.policy;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlDocument;
import io.hmsguard.config.YamlSection;
import io.hmsguard.freshness.FreshnessPolicy;
import io.hmsguard.freshness.FreshnessPolicyReader;
import io.hmsguard.partition.PartitionLimits;
import io.hmsguard.partition.PartitionLimits.Fallback;
import io.hmsguard.partition.PartitionLimits.Mode;
import io.hmsguard.partition.PartitionLimits.OverLimit;
import io.hmsguard.schema.SchemaPolicy;
import io.hmsguard.schema.SchemaPolicyReader;
import io.hmsguard.warehouse.Location;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Reads a policy file. */
public final class PolicyReader {

    private static final int MAX_MESSAGE_LENGTH = 1000;

    private PolicyReader() {}

    /** For a command that opens none of the roots. */
    public static Policy read(ConfigFile file) throws ConfigException {
        return read(file, root -> {});
    }

    /** The check throws {@link IllegalArgumentException} for a schema root that this host cannot open. */
    public static Policy read(ConfigFile file, Consumer<Location> rootCheck) throws ConfigException {
        YamlDocument document = new YamlDocument(file, value -> value);
        YamlSection root = document.root();
        if (root.optional("version", PolicyReader::version).isEmpty() && !root.has("version")) {
            root.problem("version", "missing; start the policy with \"version: 1\"");
        }
        Mode mode = root.value("mode", Values.oneOf(Mode.class), Mode.ENFORCE);
        YamlSection partitions = root.section("partitions");
        PartitionLimits defaults = limits(partitions, PartitionLimits.DEFAULT_RULE, mode, PartitionLimits.BUILT_IN);
        long maxInFlight = partitions.value("max-in-flight", Values::limit, Policy.BUILT_IN.maxInFlight());
        List<Policy.Rule> rules = new ArrayList<>();
        Set<String> names = new HashSet<>(Set.of(PartitionLimits.DEFAULT_RULE));
        for (YamlSection rule : partitions.sections("rules")) {
            rules.add(rule(rule, defaults, names));
        }
        SchemaPolicy schemas = SchemaPolicyReader.read(root.section("schemas"), mode, rootCheck);
        FreshnessPolicy freshness = FreshnessPolicyReader.read(root.section("freshness"));
        document.check();
        return new Policy(defaults, maxInFlight, List.copyOf(rules), schemas, freshness);
    }

    private static Policy.Rule rule(YamlSection rule, PartitionLimits defaults, Set<String> names) {
        String name = RuleReader.name(rule, names);
        RuleMatch match = RuleReader.match(rule);
        Optional<Mode> ownMode = rule.optional("mode", Values.oneOf(Mode.class));
        PartitionLimits limits = limits(rule, name, ownMode.orElse(defaults.mode()), defaults);
        return new Policy.Rule(match, limits, ownMode.equals(Optional.of(Mode.OBSERVE)));
    }

    private static PartitionLimits limits(YamlSection section, String rule, Mode mode, PartitionLimits inherited) {
        return new PartitionLimits(
                rule,
                mode,
                section.value("max-partitions", Values::limit, inherited.maxPartitions()),
                section.value("max-names", Values::limit, inherited.maxNames()),
                section.value("window", Values::duration, inherited.window()),
                section.value("over-limit", Values.oneOf(OverLimit.class), inherited.overLimit()),
                section.value("probe-timeout", Values::duration, inherited.probeTimeout()),
                section.value("on-probe-failure", Values.oneOf(Fallback.class), inherited.onProbeFailure()),
                section.value("uncountable", Values.oneOf(Fallback.class), inherited.uncountable()),
                section.prose("message", text -> RuleReader.line(text, MAX_MESSAGE_LENGTH))
                        .orElse(inherited.message()));
    }

    private static String version(String text) {
        if (!text.equals("1") && !text.equals("1.0")) {
            throw new IllegalArgumentException("this guard reads version 1, not " + Values.quote(text));
        }
        return text;
    }
}
