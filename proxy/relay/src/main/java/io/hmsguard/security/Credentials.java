package io.hmsguard.security;

import com.google.common.base.Throwables;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.KerberosSettings;
import io.hmsguard.config.PasswordSettings;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.config.TlsSettings;
import java.io.IOException;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Kerberos, token, password and TLS credentials of this process. A part is null if the settings do not ask for it. */
public record Credentials(
        @Nullable KerberosLogin login,
        @Nullable ClientLogins clients,
        @Nullable DelegationTokens tokens,
        @Nullable SaslInitiator metastore,
        @Nullable PasswordLogin ownPassword,
        @Nullable Tls clientTls,
        @Nullable Tls metastoreTls,
        Map<TlsSettings, Tls> otherTls)
        implements AutoCloseable {
    public static final Credentials NONE = new Credentials(null, null, null, null, null, null, null, Map.of());

    /** Fails with what is wrong, so that a guard does not start with credentials that cannot work. */
    public static Credentials forGuard(
            RelaySettings settings, HadoopSite site, TokenStore store, List<TlsSettings> others, InstantSource clock)
            throws IOException {
        KerberosSettings kerberos = settings.kerberos();
        boolean authenticates = kerberos != null && kerberos.authenticateClients();
        if (settings.metastore().principal() != null && !authenticates) {
            throw new IOException(
                    "the metastore is secured (metastore.principal), but the guard's listener is not, so anyone could act as any user."
                            + " Set kerberos.principal and kerberos.keytab, and leave kerberos.authenticate-clients on");
        }
        if (kerberos == null && settings.usesKerberos()) {
            throw new IOException(
                    "impala.principal needs a keytab, since a ticket from kinit would run out. Set kerberos.principal and kerberos.keytab");
        }
        KerberosLogin login = logIn(settings, site);
        DelegationTokens tokens =
                kerberos != null && authenticates ? new DelegationTokens(kerberos, site, store) : null;
        Map<TlsSettings, Tls> otherTls = new LinkedHashMap<>();
        for (TlsSettings other : others) {
            otherTls.put(other, Tls.evenIfExpired(other, clock));
        }
        SaslAcceptor tickets = kerberos == null || tokens == null || login == null
                ? null
                : new SaslAcceptor(kerberos, settings.listen().getHost(), settings.tls() != null, site, tokens, login);
        boolean passwords = settings.metastore().passwords().ofClients();
        return new Credentials(
                login,
                tickets == null && !passwords ? null : new ClientLogins(tickets, passwords),
                tokens,
                initiator(settings, login, site),
                ownPassword(settings),
                Tls.of(settings.tls(), clock),
                Tls.of(settings.metastore().tls(), clock),
                otherTls);
    }

    /** Returns outbound credentials only. A command logs in with the settings' keytab, or else with its user's ticket. */
    public static Credentials forCommand(RelaySettings settings, HadoopSite site) throws IOException {
        KerberosLogin login = logIn(settings, site);
        return new Credentials(
                login,
                null,
                null,
                initiator(settings, login, site),
                ownPassword(settings),
                null,
                Tls.of(settings.metastore().tls(), InstantSource.system()),
                Map.of());
    }

    private static @Nullable KerberosLogin logIn(RelaySettings settings, HadoopSite site) throws IOException {
        try {
            KerberosSettings kerberos = settings.kerberos();
            return kerberos != null
                    ? KerberosLogin.fromKeytab(kerberos, settings.listen().getHost(), site)
                    : settings.usesKerberos() ? KerberosLogin.fromTicketCache(site) : null;
        } catch (RuntimeException e) {
            throw new IOException(
                    "cannot set up Kerberos: " + Throwables.getRootCause(e).getMessage()
                            + ". Check krb5.conf and hadoop.conf-dir",
                    e);
        }
    }

    private static @Nullable PasswordLogin ownPassword(RelaySettings settings) throws IOException {
        PasswordSettings passwords = settings.metastore().passwords();
        try {
            return passwords.user() == null || passwords.passwordFile() == null
                    ? null
                    : PasswordLogin.of(passwords.user(), ConfigFile.readPassword(passwords.passwordFile()));
        } catch (ConfigException e) {
            throw new IOException("metastore.password-file: " + e.getMessage(), e);
        }
    }

    private static @Nullable SaslInitiator initiator(
            RelaySettings settings, @Nullable KerberosLogin login, HadoopSite site) {
        String principal = settings.metastore().principal();
        return principal == null || login == null
                ? null
                : new SaslInitiator(
                        login,
                        principal,
                        settings.metastore().protection(),
                        settings.metastore().tls() != null,
                        site);
    }

    /** Renews the ticket and reloads certificates, where that is due. Its owner calls it every second or so. */
    public void refresh() {
        allTls().forEach(Tls::reloadIfChanged);
        if (login != null) {
            login.renew();
        }
    }

    /** Loads other guards' tokens. Its owner calls it about every second, on another thread than {@link #refresh}. */
    public void followTokens() {
        if (tokens != null) {
            tokens.follow();
        }
    }

    /** Returns what has expired or cannot be renewed, with the remedy. */
    public List<String> problems() {
        return Stream.concat(Stream.ofNullable(login).map(KerberosLogin::problem), allTls().map(Tls::problem))
                .filter(problem -> !problem.isEmpty())
                .toList();
    }

    /**
     * Returns the expired credential that stops clients' calls, without naming a file or principal. The certificate
     * toward the metastore does not count while the metastore answers.
     */
    public Optional<String> obstacle(boolean metastoreAnswers) {
        if (metastore != null && login != null && login.hasLapsed()) {
            return Optional.of("the guard's Kerberos ticket has expired");
        }
        return Stream.of(clientTls, metastoreAnswers ? null : metastoreTls)
                .filter(Objects::nonNull)
                .filter(tls -> !tls.problem().isEmpty())
                .map(tls -> "the certificate of " + tls.key() + ".keystore has expired")
                .findFirst();
    }

    /** Returns the TLS of an endpoint that calls do not need, such as the dashboard's, or null if it has no settings. */
    public @Nullable Tls tls(@Nullable TlsSettings settings) {
        return settings == null ? null : otherTls.get(settings);
    }

    private Stream<Tls> allTls() {
        return Stream.concat(Stream.of(clientTls, metastoreTls), otherTls.values().stream())
                .filter(Objects::nonNull);
    }

    @Override
    public void close() {
        if (tokens != null) {
            tokens.close();
        }
    }
}
