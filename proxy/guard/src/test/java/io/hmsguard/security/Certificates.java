package io.hmsguard.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Finished;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A key and its self-signed certificate, made by the JDK's keytool. The keystore serves as a truststore too. */
record Certificates(Path keystore, Path passwordFile) {
    static final String PASSWORD = "a-store-password";

    /** The names are in keytool's form, such as {@code dns:localhost}. */
    static Certificates create(Path folder, String name, String hosts, String... more) throws IOException {
        Certificates made = new Certificates(
                folder.resolve(name + ".p12"), Files.writeString(folder.resolve(name + ".pass"), PASSWORD + "\r\n"));
        made.keytool(Stream.concat(
                        Stream.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=" + name, "-ext", "san=" + hosts),
                        Arrays.stream(more))
                .toArray(String[]::new));
        return made;
    }

    static Certificates forLoopback(Path folder, String name) throws IOException {
        return create(folder, name, "dns:localhost,ip:127.0.0.1");
    }

    Path pem() throws IOException {
        Path file = Path.of(keystore + ".pem");
        keytool("-exportcert", "-rfc", "-file", file.toString());
        return file;
    }

    /** Keys for a {@code tls} section. */
    String asOwn() {
        return "keystore: '%s', password-file: '%s'".formatted(keystore, passwordFile);
    }

    String asTrusted() {
        return "truststore: '%s', truststore-password-file: '%s'".formatted(keystore, passwordFile);
    }

    Map<String, String> forMetastore() {
        return Map.of(
                "metastore.use.SSL",
                "true",
                "metastore.keystore.path",
                keystore.toString(),
                "metastore.keystore.password",
                PASSWORD);
    }

    String forHivesClient() {
        return "metastore.use.SSL=true metastore.truststore.path=" + keystore + " metastore.truststore.password="
                + PASSWORD;
    }

    /** One that trusts this certificate, and has the other's key, if there is another. */
    SSLContext trustedBy(Certificates own) throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(keystore.toFile(), PASSWORD.toCharArray()));
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(
                own == null ? null : KeyStore.getInstance(own.keystore.toFile(), PASSWORD.toCharArray()),
                PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private void keytool(String... arguments) throws IOException {
        Finished run = Finished.run(
                "",
                Stream.concat(
                                Stream.of(
                                        Path.of(System.getProperty("java.home"), "bin/keytool"),
                                        "-keystore",
                                        keystore,
                                        "-storepass",
                                        PASSWORD),
                                Arrays.stream(arguments))
                        .toArray());
        assertThat(run.status()).as(run.output()).isZero();
    }
}
