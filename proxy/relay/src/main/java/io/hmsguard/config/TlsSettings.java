package io.hmsguard.config;

import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The TLS files of one endpoint. The key is their section in the settings, which errors name.
 *
 * @param keystore its own key and certificate, which a client needs only for mutual TLS
 * @param truststore whom it trusts. A server that has one demands a certificate of each client; a client that has none
 *     trusts what the JVM does
 */
public record TlsSettings(
        String key,
        @Nullable Path keystore,
        @Nullable Path passwordFile,
        @Nullable Path truststore,
        @Nullable Path truststorePasswordFile) {
    /** Returns null if the parent has no {@code tls}, or sets it to false. */
    public static @Nullable TlsSettings read(
            YamlSection parent, String key, boolean server, Function<String, Path> path) {
        if (!server && parent.isScalar("tls")) {
            return parent.value("tls", Values::bool, false) ? new TlsSettings(key, null, null, null, null) : null;
        }
        YamlSection tls = parent.section("tls");
        TlsSettings settings = new TlsSettings(
                key,
                tls.optional("keystore", path).orElse(null),
                tls.optional("password-file", path).orElse(null),
                tls.optional("truststore", path).orElse(null),
                tls.optional("truststore-password-file", path).orElse(null));
        if (server && parent.has("tls") && !tls.has("keystore")) {
            tls.problem("keystore", "missing; name the PKCS12 or JKS file that holds the guard's key and certificate");
        } else if (tls.has("keystore") && !tls.has("password-file")) {
            tls.problem("password-file", "missing; name a file that holds the keystore's password");
        }
        return parent.has("tls") ? settings : null;
    }
}
