package io.hmsguard.cli;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.config.Compatibility;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.Policy;
import io.hmsguard.config.PolicyReader;
import io.hmsguard.config.Settings;
import io.hmsguard.config.SettingsReader;
import io.hmsguard.files.Hadoop;
import io.hmsguard.metastore.TableName;
import io.hmsguard.relay.Dialer;
import io.hmsguard.relay.Watchdog;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.schema.InvalidSchemaException;
import io.hmsguard.schema.Publisher;
import io.hmsguard.schema.SchemaVersion;
import io.hmsguard.schema.VersionTable;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The options of the schema commands, and the publisher that they lead to. */
final class SchemaOptions {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** What a command does with the file's schema. */
    interface Work<T> {
        T run(Publisher publisher, AvroSchema schema) throws IOException, InvalidSchemaException;
    }

    @Option(
            names = "--metastore",
            paramLabel = "URI",
            split = ",",
            converter = Converters.MetastoreUri.class,
            description = "The metastore or a guard, as thrift://HOST:PORT (default: that of --config).")
    List<HostAndPort> metastores = new ArrayList<>();

    @Option(
            names = "--table",
            paramLabel = "DB.T",
            required = true,
            converter = Converters.Table.class,
            description = "The table.")
    TableName table;

    @Option(
            names = "--compatibility",
            paramLabel = "KIND",
            converter = Converters.CompatibilityKind.class,
            description =
                    "backward, forward, full or none, against all earlier versions (default: the policy's, or backward).")
    @Nullable
    Compatibility compatibility;

    @Parameters(paramLabel = "FILE.avsc", description = "The schema.")
    Path file;

    @Mixin
    CommonOptions common;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    <T> T run(Work<T> work, Function<InvalidSchemaException, T> ifInvalid) throws ConfigException, IOException {
        if (metastores.isEmpty() && common.config == null) {
            throw new ParameterException(
                    command.commandLine(), "name the metastore: --metastore thrift://HOST:PORT, or --config FILE");
        }
        Settings settings = new SettingsReader(System.getenv())
                .read(common.settingsFile(), new SettingsReader.Flags(metastores, null, null, null, common.stateDir));
        Compatibility demanded = compatibility != null ? compatibility : policysOrBackward(settings);
        HadoopSite site = new HadoopSite(settings);
        Credentials credentials = Credentials.forCommand(settings, site);
        Watchdog watchdog = new Watchdog(Ticker.systemTicker());
        try (Chores chores = new Chores();
                Hadoop hadoop = new Hadoop(site)) {
            AvroSchema schema = AvroSchema.parse(readFile());
            List<SchemaVersion> history = history(settings);
            chores.repeat("watchdog", Duration.ofMillis(50), watchdog::sweep);
            return new Dialer(settings.metastore(), credentials, watchdog, InstantSource.system())
                    .withOwnConnection(TIMEOUT, metastore -> {
                        metastore.setUser(HadoopSite.userName());
                        try {
                            return work.run(new Publisher(metastore, table, hadoop, demanded, history), schema);
                        } catch (InvalidSchemaException e) {
                            return ifInvalid.apply(e);
                        }
                    });
        } catch (InvalidSchemaException e) {
            return ifInvalid.apply(e);
        }
    }

    private byte[] readFile() throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(AvroSchema.MAX_BYTES + 1);
        } catch (IOException e) {
            throw new IOException("cannot read " + file + ": " + Hadoop.describe(e), e);
        }
    }

    private Compatibility policysOrBackward(Settings settings) throws ConfigException {
        Policy policy =
                settings.policy() == null ? Policy.BUILT_IN : PolicyReader.read(ConfigFile.read(settings.policy()));
        return policy.schemas().compatibilityOf(table).orElse(Compatibility.BACKWARD);
    }

    /** An application's host has no guard's state, and needs none. */
    private List<SchemaVersion> history(Settings settings) throws StoreException {
        try (StateStore store = StateStore.forReading(settings.stateDir())) {
            return store.exists() ? store.read(handle -> VersionTable.historyOf(handle, table)) : List.of();
        }
    }
}
