package io.hmsguard.cli;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.PrivateFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.hadoop.net.NetUtils;

/** Where the admin port is. The guard notes it in the state folder, for commands that are not given its flags. */
final class AdminLocation {
    private static final String FILE = "admin-location";

    private AdminLocation() {}

    static void store(Settings settings, int port) throws IOException {
        Path note = settings.stateDir().resolve(FILE);
        PrivateFiles.create(note);
        Files.writeString(note, url(settings, port, () -> "127.0.0.1"));
    }

    /** Returns the address of the guard that last ran on this state, or else the one in the settings. */
    static URI find(Settings settings) throws IOException {
        Path note = settings.stateDir().resolve(FILE);
        String noted = Files.isReadable(note) ? Files.readString(note) : "";
        return URI.create(
                noted.isEmpty() ? url(settings, settings.admin().listen().getPort(), () -> "127.0.0.1") : noted);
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
