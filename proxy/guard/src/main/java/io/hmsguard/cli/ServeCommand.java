package io.hmsguard.cli;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.config.ConfigException;
import io.hmsguard.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Run the guard. A flag beats the settings file.", sortOptions = false)
final class ServeCommand implements Callable<Integer> {
    /** The guard waits only this long to store its last records, because the database may be silent. */
    private static final Duration TIME_TO_CLOSE = Duration.ofSeconds(5);

    @Mixin
    MetastoreOptions connection;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            converter = Converters.ListenAddress.class,
            description = "Where clients connect (default: 127.0.0.1:9084).")
    @Nullable
    HostAndPort listen;

    @Option(
            names = "--admin",
            paramLabel = "HOST:PORT",
            converter = Converters.ListenAddress.class,
            description = "Where the dashboard and metrics are (default: 127.0.0.1:9085).")
    @Nullable
    HostAndPort admin;

    @Option(names = "--policy", paramLabel = "FILE", description = "The policy, reloaded when it changes.")
    @Nullable
    Path policy;

    @Override
    public Integer call() throws ConfigException, IOException, InterruptedException {
        Settings settings = connection.settings(listen, admin, policy);
        Guard guard = new Guard(settings, InstantSource.system(), Ticker.systemTicker());
        // A shutdown hook would run beside Hadoop's and Logback's, which close what calls in progress still need.
        CountDownLatch stop = new CountDownLatch(1);
        Signals.handle("HUP", guard::reloadPolicy);
        Signals.handle("TERM", stop::countDown);
        Signals.handle("INT", stop::countDown);
        guard.start();
        stop.await();
        guard.drain();
        Thread closing = new Thread(guard::close, "closing");
        closing.start();
        closing.join(TIME_TO_CLOSE.toMillis());
        return Main.FINE;
    }
}
