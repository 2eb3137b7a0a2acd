package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.YamlDocument;
import io.hmsguard.config.YamlSection;
import io.hmsguard.settings.SettingsReader;
import java.util.stream.Stream;

/** The kinds of YAML file that users write. */
public enum ConfigKind {
    POLICY,
    SETTINGS,
    DATASET;

    /** Tells the kind by the file's keys, so that a file which lacks a required key gets the right error. */
    public static ConfigKind of(ConfigFile file) throws ConfigException {
        YamlSection root = new YamlDocument(file, text -> text).root();
        // One of a dataset's keys may be a mistake in a policy, so a dataset must have two.
        if (Stream.of("table", "location", "format", "schema", "columns", "partition-by")
                        .filter(root::has)
                        .count()
                > 1) {
            return DATASET;
        }
        return !root.has("version") && SettingsReader.TOP_KEYS.stream().anyMatch(root::has) ? SETTINGS : POLICY;
    }
}
