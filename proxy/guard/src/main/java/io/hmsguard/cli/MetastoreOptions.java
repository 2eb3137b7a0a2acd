package io.hmsguard.cli;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.config.ConfigException;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.relay.DeadlineTimer;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of a command that needs a metastore, and the connection to that metastore. */
final class MetastoreOptions {
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(2);

    /** What a command does with the metastore and the file systems, as the user who runs it. */
    interface MetastoreTask<T> {
        T run(MetastoreClient metastore, HadoopFileSystems hadoop) throws IOException;
    }

    @Option(
            names = "--metastore",
            paramLabel = "URI",
            split = ",",
            converter = Converters.MetastoreUri.class,
            description = "The metastores, as thrift://HOST:PORT (default: those of --config).")
    List<HostAndPort> metastores = new ArrayList<>();

    @Mixin
    CommonOptions common;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    Settings settings() throws ConfigException {
        return settings(null, null, null);
    }

    Settings settings(@Nullable HostAndPort listen, @Nullable HostAndPort admin, @Nullable Path policy)
            throws ConfigException {
        if (metastores.isEmpty() && common.config == null) {
            throw new ParameterException(
                    command.commandLine(), "name the metastore: --metastore thrift://HOST:PORT, or --config FILE");
        }
        return new SettingsReader(System.getenv())
                .read(
                        common.settingsFile(),
                        new SettingsReader.Flags(metastores, listen, admin, policy, common.stateDir));
    }

    static <T> T connect(Settings settings, MetastoreTask<T> task) throws IOException {
        HadoopSite site = new HadoopSite(settings.relay());
        Credentials credentials = Credentials.forCommand(settings.relay(), site);
        DeadlineTimer deadlines = new DeadlineTimer(Ticker.systemTicker());
        try (BackgroundTasks tasks = new BackgroundTasks();
                HadoopFileSystems hadoop = new HadoopFileSystems(site)) {
            tasks.repeat("watchdog", Duration.ofMillis(50), deadlines::sweep);
            return new UpstreamConnector(settings.metastore(), credentials, deadlines, InstantSource.system())
                    .withOwnConnection(CALL_TIMEOUT, metastore -> {
                        metastore.setUser(HadoopSite.userName());
                        return task.run(metastore, hadoop);
                    });
        }
    }
}
