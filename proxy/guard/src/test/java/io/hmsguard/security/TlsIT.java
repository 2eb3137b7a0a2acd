package io.hmsguard.security;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.SMALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.hmsguard.cli.Guard;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveClient;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.MessageStream;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.io.BufferedOutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("engines")
class TlsIT {
    @TempDir
    Path folder;

    private Certificates server;

    @BeforeEach
    void makeCertificate() throws Exception {
        server = Certificates.forLoopback(folder, "server");
    }

    private static List<String> databasesThrough(int port, SSLContext context) throws Exception {
        try (Socket socket = context.getSocketFactory().createSocket("127.0.0.1", port)) {
            return new ThriftHiveMetastore.Client(new TBinaryProtocol(new MessageStream(
                            socket.getInputStream(), new BufferedOutputStream(socket.getOutputStream()))))
                    .get_all_databases();
        }
    }

    private static int healthOver(Rig rig, SSLContext context) throws Exception {
        return HttpClient.newBuilder()
                .sslContext(context)
                .build()
                .send(
                        HttpRequest.newBuilder(URI.create(rig.admin.url().replace("http:", "https:") + "/healthz"))
                                .build(),
                        HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    @Test
    void hivesOwnClientReachesAMetastoreOnTlsFramesAndTheCompactProtocol() throws Exception {
        Map<String, String> settings = new HashMap<>(server.forMetastore());
        settings.putAll(Map.of(
                "metastore.thrift.compact.protocol.enabled",
                "true",
                "metastore.thrift.framed.transport.enabled",
                "true"));
        String clientSettings = server.forHivesClient()
                + " metastore.thrift.compact.protocol.enabled=true metastore.thrift.framed.transport.enabled=true";
        try (Metastore metastore = Metastore.onDerby(List.of(), settings, SMALL, BIG);
                GuardProcess guard = GuardProcess.withFiles(
                        folder,
                        0,
                        "",
                        "{version: 1, partitions: {max-partitions: 10}}",
                        "tls: {%s}\nmetastore: {uris: 'localhost:%d', tls: {truststore: '%s'}, transport: framed, protocol: compact}"
                                .formatted(server.asOwn(), metastore.port(), server.pem()));
                HiveClient client = new HiveClient(List.of(), Map.of())) {
            client.run("connect", "thrift://localhost:" + guard.port(), clientSettings);

            assertThat(client.run("list", "risk", "small")).isEqualTo("3");
            assertThat(client.errorOf("list", "risk", "big")).contains("hms-guard: refused a scan");
            assertThat(client.run("touch", "risk", "small", 300_000)).isEqualTo("300000");
        }
    }

    @Test
    void aMetastoreWhoseCertificateNamesAnotherHostGetsNoCall() throws Exception {
        Certificates other = Certificates.create(folder, "other", "dns:other.example");
        AtomicInteger bytesReceived = new AtomicInteger();
        SSLContext context = other.trustedBy(other);
        try (LoopbackServer metastore = new LoopbackServer(socket -> {
                    Socket secure = context.getSocketFactory().createSocket(socket, null, true);
                    bytesReceived.addAndGet(secure.getInputStream().readNBytes(1).length);
                });
                GuardProcess guard = GuardProcess.withFiles(
                        folder,
                        0,
                        "",
                        "version: 1",
                        "metastore: {uris: 'localhost:%d', tls: {%s}}".formatted(metastore.port(), other.asTrusted()));
                Client client = Client.connect(guard.port())) {
            assertThatThrownBy(client.api()::get_all_databases).isInstanceOf(TTransportException.class);

            eventually(() ->
                    assertThat(guard.child().log()).contains("No subject alternative DNS name matching localhost"));
            assertThat(bytesReceived).hasValue(0);
        }
    }

    @Test
    void mutualTlsTurnsAwayAPlainClientAndOneWithNoTrustedCertificate() throws Exception {
        Certificates known = Certificates.forLoopback(folder, "known");
        try (Rig rig = new Rig(Metastores.hive4(), "", "tls: {" + server.asOwn() + ", " + known.asTrusted() + "}");
                CapturedLog log = new CapturedLog()) {
            assertThatThrownBy(rig.api()::get_all_databases)
                    .hasMessageContaining("takes only TLS. Set hive.metastore.use.SSL=true");
            assertThatThrownBy(() -> databasesThrough(rig.port(), server.trustedBy(null)))
                    .isInstanceOf(TTransportException.class);
            assertThatThrownBy(() -> databasesThrough(rig.port(), server.trustedBy(server)))
                    .isInstanceOf(TTransportException.class);
            eventually(() -> assertThat(log.text()).contains("the TLS handshake failed"));
            assertThat(rig.upstreamMethods()).isEmpty();

            assertThat(databasesThrough(rig.port(), server.trustedBy(known))).contains("risk");
        }
    }

    @Test
    void bothPortsTakeANewCertificateAndKeepTheOldOneOverABrokenFile() throws Exception {
        Certificates next = Certificates.forLoopback(folder, "next");
        SSLContext trustsFirst = server.trustedBy(null);
        String tls = "tls: {" + server.asOwn() + "}";
        try (Rig rig = new Rig(Metastores.hive4(), "", tls + "\nadmin: {listen: 127.0.0.1:0, " + tls + "}");
                CapturedLog log = new CapturedLog()) {
            Files.writeString(server.keystore(), "half a file");
            eventually(() -> assertThat(log.text()).contains("The last good certificates stay in use"));
            assertThat(databasesThrough(rig.port(), trustsFirst)).contains("risk");
            assertThat(healthOver(rig, trustsFirst)).isEqualTo(200);

            Files.write(server.keystore(), Files.readAllBytes(next.keystore()));
            eventually(() -> assertThat(log.text())
                    .contains("Reloaded the certificates of tls", "Reloaded the certificates of admin.tls"));

            assertThat(databasesThrough(rig.port(), next.trustedBy(null))).contains("risk");
            assertThat(healthOver(rig, next.trustedBy(null))).isEqualTo(200);
            assertThat(Finished.run("", GuardProcess.launcher(), "overrides", "--config", rig.path("settings.yaml"))
                            .output())
                    .as("a command trusts the guard's own certificate")
                    .contains("No override is in force.");
        }
    }

    @Test
    void aClientThatWaitsIsUndisturbedAndOneThatLeavesFreesItsSlot() throws Exception {
        SSLContext context = server.trustedBy(null);
        try (ScriptedMetastore metastore = new ScriptedMetastore(SMALL);
                Rig rig = new Rig(metastore, "", "tls: {" + server.asOwn() + "}")) {
            HeldCalls held = metastore.hold("get_all_databases");
            Future<List<String>> patient = rig.inBackground(() -> databasesThrough(rig.port(), context));
            try (Socket leaving = context.getSocketFactory().createSocket("127.0.0.1", rig.port())) {
                leaving.getOutputStream()
                        .write(Messages.call("get_all_databases", new ThriftHiveMetastore.get_all_databases_args()));
                held.awaitArrivals(2);
            }

            rig.admin.awaitMetric("connections", 1);
            held.close();
            assertThat(patient.get()).containsExactly("risk");
        }
    }

    @Test
    void aGuardWhoseCertificateRunsOutIsNotReady() throws Exception {
        try (Rig rig = new Rig(Metastores.hive4(), "", "tls: {" + server.asOwn() + "}")) {
            eventually(() -> assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(200));

            rig.clock.advance(Duration.ofDays(91));

            eventually(() -> assertThat(rig.admin.get("/").body()).contains("expired at"));
            assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(503);
        }
    }

    @Test
    void startUpNamesWhatIsWrongWithAKeystore() throws Exception {
        Certificates expired = Certificates.create(folder, "expired", "dns:localhost", "-startdate", "-2y");
        Map<String, String> faults = Map.of(
                new Certificates(server.keystore(), Files.writeString(folder.resolve("wrong"), "wrong")).asOwn(),
                "the password of",
                new Certificates(folder.resolve("missing"), server.passwordFile()).asOwn(),
                "tls.keystore: cannot read",
                new Certificates(server.pem(), server.passwordFile()).asOwn(),
                "is not a PKCS12 or JKS file",
                expired.asOwn(),
                "expired at",
                server.asOwn() + ", truststore: '" + server.keystore() + "'",
                "needs truststore-password-file");

        for (Map.Entry<String, String> fault : faults.entrySet()) {
            Settings settings = new SettingsReader(Map.of())
                    .readOffline(
                            new ConfigFile(folder.resolve("settings"), "tls: {" + fault.getKey() + "}"),
                            SettingsReader.Flags.NONE);
            assertThatThrownBy(() -> new Guard(settings, InstantSource.system(), Ticker.systemTicker()))
                    .hasMessageContaining(fault.getValue())
                    .hasMessageNotContaining(Certificates.PASSWORD);
        }
    }
}
