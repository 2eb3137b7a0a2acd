package io.hmsguard.config;

import com.google.common.net.HostAndPort;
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
        Metastore metastore,
        Admin admin,
        @Nullable Path policy,
        Path stateDir,
        @Nullable DatabaseSettings database,
        List<AddressRange> loadBalancers,
        Drain drain,
        Limits limits,
        Incidents incidents,
        @Nullable Path hadoopConfDir,
        ImpalaSettings impala,
        Set<String> catalogUsers) {

    public boolean usesKerberos() {
        return kerberos != null || metastore.principal != null || impala.principal() != null;
    }

    /** The metastores. One with a principal is secured. Clients use its framing and protocol toward the guard too. */
    public record Metastore(
            List<HostAndPort> uris,
            Duration connectTimeout,
            Duration readTimeout,
            @Nullable String principal,
            List<Protection> protection,
            @Nullable TlsSettings tls,
            boolean framed,
            boolean compact) {}

    /** The HTTP port. */
    public record Admin(
            HostAndPort listen,
            @Nullable Path tokenFile,
            @Nullable TlsSettings tls) {}

    /** Bounds on what clients can make the guard hold. */
    public record Limits(
            int maxConnections,
            long maxRequestBytes,
            int maxNesting,
            Duration idleTimeout,
            Duration stallTimeout,
            Duration handshakeTimeout,
            long maxSpoolBytes) {}

    /**
     * How the guard stops.
     *
     * @param notice how long it is not ready, and still takes connections
     * @param timeout how long it then waits for calls in progress
     */
    public record Drain(Duration notice, Duration timeout) {}

    /** What is kept of refusals and traffic. */
    public record Incidents(
            Duration retention, int maxCount, @Nullable Path auditLog) {}
}
