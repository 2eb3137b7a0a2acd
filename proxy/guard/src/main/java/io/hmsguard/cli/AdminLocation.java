package io.hmsguard.cli;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.PrivateFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.net.NetUtils;

/** Where the admin port is. The guard notes it in the state folder, for commands that are not given its flags. */
final class AdminLocation {
    private static final String FILE = "admin-location";

    /** The start of a process is known only to about a second. */
    private static final Duration CLOCK_TOLERANCE = Duration.ofSeconds(2);

    private AdminLocation() {}

    static void store(Settings settings, int port) throws IOException {
        Path note = settings.stateDir().resolve(FILE);
        PrivateFiles.create(note);
        Files.writeString(
                note,
                url(settings, port, () -> "127.0.0.1") + "\n"
                        + ProcessHandle.current().pid());
    }

    /** Returns the address of the guard that last ran on this state, or else the one in the settings. */
    static URI find(Settings settings) throws IOException {
        Path note = settings.stateDir().resolve(FILE);
        List<String> noted = Files.isReadable(note) ? Files.readAllLines(note) : List.of();
        if (noted.size() != 2) {
            return URI.create(url(settings, settings.admin().listen().getPort(), () -> "127.0.0.1"));
        } else if (!hasRunSince(noted.get(1), Files.getLastModifiedTime(note).toInstant())) {
            throw new IOException("no guard answers for the state folder " + settings.stateDir()
                    + ": the one that ran on it has stopped. Start it, or pass --admin");
        }
        return URI.create(noted.get(0));
    }

    /** Any local user can listen on the port of a guard that has stopped, and would be sent the token. */
    private static boolean hasRunSince(String process, Instant noted) {
        return Optional.ofNullable(Longs.tryParse(process))
                .flatMap(ProcessHandle::of)
                .flatMap(guard -> guard.info().startInstant())
                .filter(start -> start.isBefore(noted.plus(CLOCK_TOLERANCE)))
                .isPresent();
    }

    /** Returns the address for readers on other hosts, with no slash at its end. */
    static String forLinks(Settings settings, int port) {
        URI given = settings.notifications().dashboardUrl();
        return given != null
                ? given.toString().replaceFirst("/+$", "")
                : url(settings, port, NetUtils::getLocalHostname);
    }

    private static String url(Settings settings, int port, Supplier<String> insteadOfWildcard) {
        String host = settings.admin().listen().getHost();
        boolean wildcard = InetAddresses.isInetAddress(host)
                && InetAddresses.forString(host).isAnyLocalAddress();
        return (settings.admin().tls() == null ? "http://" : "https://")
                + HostAndPort.fromParts(wildcard ? insteadOfWildcard.get() : host, port);
    }
}
