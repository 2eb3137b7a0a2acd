package io.hmsguard.cli;

import io.hmsguard.config.Caller;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.incident.TrafficTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.Policy;
import io.hmsguard.policy.PolicyReader;
import io.hmsguard.schema.SchemaVersion;
import io.hmsguard.schema.VersionTable;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command takes, and the settings, policy and state that they name. */
final class CommonOptions {
    @Option(names = "--config", paramLabel = "FILE", description = "The settings file.")
    @Nullable
    Path config;

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "Where the guard keeps its state (default: state).")
    @Nullable
    Path stateDir;

    ConfigFile settingsFile() throws ConfigException {
        return config == null ? SettingsReader.NO_FILE : ConfigFile.read(config);
    }

    Settings offlineSettings() throws ConfigException {
        return new SettingsReader(System.getenv())
                .readOffline(settingsFile(), new SettingsReader.Flags(List.of(), null, null, null, stateDir));
    }

    static Policy policy(@Nullable Path file) throws ConfigException {
        return Features.POLICY_READER.read(file == null ? PolicyReader.NO_FILE : ConfigFile.read(file));
    }

    /** Returns no history on a host that has no guard's state, such as an application's. */
    static List<SchemaVersion> schemaHistory(Settings settings, TableName table)
            throws ConfigException, StoreException {
        try (StateStore store = StateStore.forReading(settings)) {
            return store.exists() ? store.read(handle -> VersionTable.historyOf(handle, table)) : List.of();
        }
    }

    /** Gives a caller its groups as they are on this host now, if the policy asks about any. */
    static UnaryOperator<Caller> grouping(Settings settings, Policy policy) throws IOException {
        return policy.usesGroups() ? new HadoopSite(settings.relay())::withGroups : UnaryOperator.identity();
    }

    static <T extends Consumer<TrafficTable.HourlyListings>> T feedTraffic(Settings settings, Duration span, T reader)
            throws ConfigException, StoreException {
        try (StateStore store = StateStore.forReading(settings)) {
            return store.read(handle -> {
                TrafficTable.forEachSince(
                        handle, InstantSource.system().instant().minus(span), reader);
                return reader;
            });
        }
    }
}
