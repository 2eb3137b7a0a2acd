package io.hmsguard.policy;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlDocument;
import io.hmsguard.config.YamlSection;
import io.hmsguard.warehouse.Location;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads a policy file, and hands each section to the feature that owns it. */
public record PolicyReader(List<PolicySection<?>> sections) {
    /** This file stands in when the guard has none, so that every section has its defaults. */
    public static final ConfigFile NO_FILE = new ConfigFile(Path.of("policy.yaml"), "version: 1\n");

    /** Reads the file without checking file systems, for a command that opens none of its folders. */
    public Policy read(ConfigFile file) throws ConfigException {
        return read(file, folder -> {});
    }

    /** The check throws {@link IllegalArgumentException} for a folder that this host cannot open. */
    public Policy read(ConfigFile file, Consumer<Location> fileSystemCheck) throws ConfigException {
        return read(file, fileSystemCheck, InstantSource.system().instant());
    }

    /** Leaves out the rules that have expired by that time. */
    Policy read(ConfigFile file, Consumer<Location> fileSystemCheck, Instant now) throws ConfigException {
        YamlDocument document = new YamlDocument(file, value -> value);
        YamlSection root = document.root();
        if (root.optional("version", PolicyReader::version).isEmpty() && !root.has("version")) {
            root.problem("version", "missing; start the policy with \"version: 1\"");
        }
        Mode mode = Mode.read(root).orElse(Mode.ENFORCE);
        Map<Class<?>, FeaturePolicy> values = new HashMap<>();
        for (PolicySection<?> section : sections) {
            values.put(section.type(), section.reader().read(root.section(section.key()), mode, fileSystemCheck));
        }
        document.check();
        values.values().forEach(section -> section.rules().dropExpired(now));
        return new Policy(Map.copyOf(values), Policy.expiredAt(values.values(), now));
    }

    private static String version(String text) {
        if (!text.equals("1") && !text.equals("1.0")) {
            throw new IllegalArgumentException("this guard reads version 1, not " + Values.quote(text));
        }
        return text;
    }
}
