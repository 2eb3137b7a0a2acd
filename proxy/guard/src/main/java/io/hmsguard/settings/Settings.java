package io.hmsguard.settings;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.AddressRange;
import io.hmsguard.config.KerberosSettings;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.config.TlsSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the guard reads once, at its start. {@link SettingsReader} has the defaults. */
public record Settings(
        HostAndPort listen,
        @Nullable TlsSettings tls,
        @Nullable KerberosSettings kerberos,
        RelaySettings.Metastore metastore,
        Admin admin,
        @Nullable Path policy,
        Path stateDir,
        @Nullable DatabaseSettings database,
        List<AddressRange> loadBalancers,
        Drain drain,
        RelaySettings.Limits limits,
        Incidents incidents,
        @Nullable Path hadoopConfDir,
        ImpalaSettings impala,
        Set<String> catalogUsers,
        NotifySettings notifications) {

    public RelaySettings relay() {
        boolean usesKerberos = kerberos != null || metastore.principal() != null || impala.principal() != null;
        return new RelaySettings(listen, tls, kerberos, metastore, loadBalancers, limits, hadoopConfDir, usesKerberos);
    }

    /** The HTTP port. */
    public record Admin(
            HostAndPort listen,
            @Nullable Path tokenFile,
            @Nullable TlsSettings tls) {}

    /**
     * How the guard stops.
     *
     * @param notice how long the guard reports that it is not ready while it still takes connections
     * @param timeout how long it then waits for calls in progress
     */
    public record Drain(Duration notice, Duration timeout) {}

    /** What is kept of refusals and traffic. */
    public record Incidents(
            Duration retention, int maxCount, @Nullable Path auditLog) {}
}
