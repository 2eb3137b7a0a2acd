package io.hmsguard.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import com.google.common.hash.Hashing;
import com.google.common.net.HostAndPort;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.TlsSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One endpoint's keys and trusted certificates, reloaded when their files change. Open connections keep the old ones. */
public final class Tls {
    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);

    private record LoadedContext(SSLContext context, Instant expiry) {}

    private final TlsSettings settings;
    private final InstantSource clock;
    private final List<Consumer<SSLContext>> listeners = new CopyOnWriteArrayList<>();
    private volatile LoadedContext loaded;
    private List<String> seen;
    private String reported = "";

    private Tls(TlsSettings settings, InstantSource clock) throws IOException {
        this.settings = settings;
        this.clock = clock;
        this.seen = fingerprints();
        this.loaded = load();
    }

    static @Nullable Tls of(@Nullable TlsSettings settings, InstantSource clock) throws IOException {
        Tls tls = evenIfExpired(settings, clock);
        if (tls != null) {
            tls.unexpired(tls.loaded);
        }
        return tls;
    }

    /** Accepts an expired certificate, so that an endpoint that calls do not need cannot keep the guard from starting. */
    static @Nullable Tls evenIfExpired(@Nullable TlsSettings settings, InstantSource clock) throws IOException {
        return settings == null ? null : new Tls(settings, clock);
    }

    /** Returns the name of this endpoint's section in the settings. */
    String key() {
        return settings.key();
    }

    public SSLContext context() {
        return loaded.context;
    }

    public void onReload(Consumer<SSLContext> listener) {
        listeners.add(listener);
    }

    public boolean demandsClientCertificates() {
        return settings.truststore() != null;
    }

    /** Wraps a client's socket without starting the handshake. The given bytes have already been read from it. */
    public SSLSocket accept(Socket socket, byte[] consumed) throws IOException {
        SSLSocket secure =
                (SSLSocket) context().getSocketFactory().createSocket(socket, new ByteArrayInputStream(consumed), true);
        secure.setNeedClientAuth(demandsClientCertificates());
        return secure;
    }

    /** Wraps a socket without starting the handshake, which will fail unless the certificate names that host. */
    public SSLSocket connect(Socket socket, HostAndPort server) throws IOException {
        SSLSocket secure =
                (SSLSocket) context().getSocketFactory().createSocket(socket, server.getHost(), server.getPort(), true);
        SSLParameters parameters = secure.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secure.setSSLParameters(parameters);
        return secure;
    }

    synchronized void reloadIfChanged() {
        List<String> now = fingerprints();
        if (!now.equals(seen)) {
            seen = now;
            try {
                loaded = unexpired(load());
                listeners.forEach(listener -> listener.accept(context()));
                LOG.info("Reloaded the certificates of {}", settings.key());
            } catch (IOException e) {
                LOG.warn("The last good certificates stay in use: {}", e.getMessage());
            }
        }
        String problem = problem();
        if (!problem.isEmpty() && !problem.equals(reported)) {
            LOG.warn("{}", problem);
        }
        reported = problem;
    }

    private LoadedContext unexpired(LoadedContext files) throws IOException {
        if (!problem(files).isEmpty()) {
            throw new IOException(problem(files));
        }
        return files;
    }

    /** Returns an empty string unless the endpoint's own certificate has expired. */
    String problem() {
        return problem(loaded);
    }

    private String problem(LoadedContext files) {
        return files.expiry.isBefore(clock.instant())
                ? settings.key() + ".keystore: the certificate in " + settings.keystore() + " expired at "
                        + files.expiry + ". Replace it"
                : "";
    }

    private List<String> fingerprints() {
        return Stream.of(
                        settings.keystore(),
                        settings.passwordFile(),
                        settings.truststore(),
                        settings.truststorePasswordFile())
                .filter(Objects::nonNull)
                .map(file -> {
                    try {
                        return Hashing.sha256()
                                .hashBytes(Files.readAllBytes(file))
                                .toString();
                    } catch (IOException e) {
                        return "";
                    }
                })
                .toList();
    }

    private LoadedContext load() throws IOException {
        try {
            Path keystore = settings.keystore();
            Path truststore = settings.truststore();
            char[] password = password(settings.passwordFile());
            KeyStore own = keystore == null ? null : open("keystore", keystore, password);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(own == null ? null : keys(own, password), truststore == null ? null : trust(truststore), null);
            return new LoadedContext(context, own == null ? Instant.MAX : expiryOf(own));
        } catch (GeneralSecurityException e) {
            throw new IOException(
                    settings.key() + ": cannot use its files: " + e.getMessage()
                            + ". A key must have its keystore's password",
                    e);
        }
    }

    private static KeyManager[] keys(KeyStore store, char @Nullable [] password) throws GeneralSecurityException {
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, password);
        return factory.getKeyManagers();
    }

    private Instant expiryOf(KeyStore store) throws GeneralSecurityException, IOException {
        Instant latest = Instant.MIN;
        for (String alias : Collections.list(store.aliases())) {
            if (store.isKeyEntry(alias) && store.getCertificate(alias) instanceof X509Certificate certificate) {
                latest = Comparators.max(latest, certificate.getNotAfter().toInstant());
            }
        }
        if (latest.equals(Instant.MIN)) {
            throw new IOException(settings.key() + ".keystore: " + settings.keystore()
                    + " holds no private key. Is it a truststore?");
        }
        return latest;
    }

    private TrustManager[] trust(Path file) throws GeneralSecurityException, IOException {
        KeyStore store;
        String text = new String(read("truststore", file), UTF_8);
        if (text.contains("-----BEGIN CERTIFICATE-----")) {
            store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            byte[] pem = text.replace("\uFEFF", "").getBytes(UTF_8);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem))) {
                store.setCertificateEntry("trusted-" + store.size(), certificate);
            }
        } else {
            store = open("truststore", file, password(settings.truststorePasswordFile()));
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        if (((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers().length == 0) {
            throw new IOException(settings.key() + ".truststore: no certificate can be read from " + file
                    + ". A PKCS12 file needs truststore-password-file");
        }
        return factory.getTrustManagers();
    }

    private KeyStore open(String key, Path file, char @Nullable [] password)
            throws GeneralSecurityException, IOException {
        byte[] bytes = read(key, file);
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        try {
            store.load(new ByteArrayInputStream(bytes), password);
        } catch (IOException e) {
            throw new IOException(
                    settings.key() + "." + key + ": "
                            + (e.getCause() instanceof UnrecoverableKeyException
                                    ? "the password of " + file + " is wrong"
                                    : file
                                            + " is not a PKCS12 or JKS file. For a PEM key, run: openssl pkcs12 -export"),
                    e);
        }
        return store;
    }

    private byte[] read(String key, Path file) throws IOException {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new IOException(settings.key() + "." + key + ": cannot read " + file
                    + ". Check the path, and let the guard's user read it");
        }
        return Files.readAllBytes(file);
    }

    private static char @Nullable [] password(@Nullable Path file) throws IOException {
        try {
            return file == null ? null : ConfigFile.readPassword(file).toCharArray();
        } catch (ConfigException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
