package io.hmsguard.config;

import com.google.common.net.HostAndPort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings that the relay needs.
 *
 * @param usesKerberos whether anything in the process does, which is when it must log in
 */
public record RelaySettings(
        HostAndPort listen,
        @Nullable TlsSettings tls,
        @Nullable KerberosSettings kerberos,
        Metastore metastore,
        List<AddressRange> loadBalancers,
        Limits limits,
        @Nullable Path hadoopConfDir,
        boolean usesKerberos) {
    /** The upstream metastores, which take Kerberos if a principal is set. Clients use the same framing and protocol. */
    public record Metastore(
            List<HostAndPort> uris,
            Duration connectTimeout,
            Duration readTimeout,
            @Nullable String principal,
            List<Protection> protection,
            PasswordSettings passwords,
            @Nullable TlsSettings tls,
            boolean framed,
            boolean compact) {}

    /** Bounds on what clients can make the guard hold. */
    public record Limits(
            int maxConnections,
            long maxRequestBytes,
            int maxNesting,
            Duration idleTimeout,
            Duration stallTimeout,
            Duration handshakeTimeout,
            long maxSpoolBytes) {}
}
