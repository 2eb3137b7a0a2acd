package io.hmsguard.settings;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.KerberosSettings;
import io.hmsguard.config.TlsSettings;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How the guard reaches Impala, and how much it may ask of it.
 *
 * @param user the name sent with each session; with a password file, it is also the LDAP login
 * @param minInterval the least time between two rounds of statements for one table
 * @param maxRate the most statements a second, for all tables together
 * @param maxPartitionRefreshes more changed partitions than this make one refresh of the table
 */
public record ImpalaSettings(
        List<HostAndPort> uris,
        String user,
        @Nullable Path passwordFile,
        @Nullable String principal,
        @Nullable TlsSettings tls,
        boolean http,
        String httpPath,
        boolean syncDdl,
        boolean dryRun,
        Duration connectTimeout,
        Duration statementTimeout,
        Duration minInterval,
        int maxRate,
        int maxPartitionRefreshes) {
    private static final int BINARY_PORT = 21050;
    private static final int HTTP_PORT = 28000;

    private enum ImpalaTransport {
        BINARY,
        HTTP
    }

    static ImpalaSettings read(YamlSection impala, Function<String, Path> path) {
        if (impala.has("password-file") && !impala.has("user")) {
            impala.problem("user", "missing; a password needs a user");
        }
        if (impala.has("password-file") && impala.has("principal")) {
            impala.problem("principal", "Kerberos and a password are two ways to log in; keep one");
        }
        boolean http = impala.value("transport", Values.oneOf(ImpalaTransport.class), ImpalaTransport.BINARY)
                == ImpalaTransport.HTTP;
        return new ImpalaSettings(
                impala
                        .list("uris", text -> Values.thriftUris(text, "an Impala", http ? HTTP_PORT : BINARY_PORT))
                        .stream()
                        .flatMap(List::stream)
                        .toList(),
                impala.value("user", text -> text, "hms-guard"),
                impala.optional("password-file", path).orElse(null),
                impala.optional("principal", KerberosSettings::service).orElse(null),
                TlsSettings.read(impala, "impala.tls", false, path),
                http,
                impala.value("http-path", text -> text.replaceFirst("^/", ""), "cliservice"),
                impala.value("sync-ddl", Values::bool, false),
                impala.value("dry-run", Values::bool, false),
                impala.value("connect-timeout", Values::duration, Duration.ofSeconds(5)),
                impala.value("statement-timeout", Values::duration, Duration.ofMinutes(10)),
                impala.value("min-interval", Values::duration, Duration.ofMillis(1200)),
                impala.value("max-rate", Values.between(1, 1000), 20),
                impala.value("max-partition-refreshes", Values.between(1, 100), 5));
    }

    /** Returns whether statements are sent, or at least recorded. */
    public boolean isUsed() {
        return dryRun || !uris.isEmpty();
    }
}
