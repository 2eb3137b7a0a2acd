package io.hmsguard.security;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.TEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Forwarder;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Readiness depends only on the certificates that calls need. */
class ExpiredCertificatesTest {
    private static final Duration PAST_EXPIRY = Duration.ofDays(91);

    @TempDir
    static Path folder;

    private static Certificates certificate;

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TEN);

    ExpiredCertificatesTest() throws Exception {}

    @BeforeAll
    static void makeCertificate() throws Exception {
        certificate = Certificates.forLoopback(folder, "own");
    }

    @Test
    void impalasIsReportedAndTheGuardStaysReadyAndStartsAgain() throws Exception {
        String impala = "impala: {dry-run: true, tls: {" + certificate.asOwn() + "}}";
        try (Rig rig = new Rig(metastore, "", impala);
                CapturedLog log = new CapturedLog()) {
            rig.clock.advance(PAST_EXPIRY);

            eventually(() -> assertThat(log.text()).contains("impala.tls.keystore", "expired at"));
            assertThat(rig.admin.get("/").body()).contains("impala.tls.keystore", "expired at");
            assertThat(rig.admin.metric("credentials_failing")).isOne();
            assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(200);

            rig.restart();
            eventually(() -> assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(200));
            assertThat(rig.api().get_all_databases()).containsExactly(DB);
        }
    }

    @Test
    void soIsTheDashboards() throws Exception {
        try (Rig rig = new Rig(metastore, "", "admin: {listen: 127.0.0.1:0, tls: {" + certificate.asOwn() + "}}");
                CapturedLog log = new CapturedLog()) {
            rig.clock.advance(PAST_EXPIRY);
            eventually(() -> assertThat(log.text()).contains("admin.tls.keystore", "expired at"));

            HttpRequest readiness = HttpRequest.newBuilder(
                            URI.create(rig.admin.url().replace("http:", "https:") + "/readyz"))
                    .build();
            assertThat(HttpClient.newBuilder()
                            .sslContext(certificate.trustedBy(null))
                            .build()
                            .send(readiness, HttpResponse.BodyHandlers.ofString())
                            .statusCode())
                    .isEqualTo(200);
        }
    }

    @Test
    void theOneTowardTheMetastoreCountsOnlyOnceTheMetastoreTurnsTheGuardAway() throws Exception {
        SSLContext context = certificate.trustedBy(certificate);
        try (LoopbackServer secured = new LoopbackServer(socket -> new Forwarder(metastore.port())
                        .serve(context.getSocketFactory().createSocket(socket, null, true)));
                Rig rig = new Rig(
                        metastore,
                        "",
                        "metastore: {uris: '127.0.0.1:%d', tls: {%s, %s}}"
                                .formatted(secured.port(), certificate.asOwn(), certificate.asTrusted()))) {
            rig.admin.awaitMetric("metastore_up", 1);
            rig.clock.advance(PAST_EXPIRY);
            eventually(() -> assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(200));

            secured.close();

            eventually(() -> assertThat(rig.admin.get("/readyz").body())
                    .isEqualTo("the certificate of metastore.tls.keystore has expired\n"));
        }
    }

    @Test
    void readyzTellsTheClientsCertificateFromASilentMetastoreAndNamesNoFile() throws Exception {
        try (Rig rig = new Rig(metastore, "", "tls: {" + certificate.asOwn() + "}")) {
            metastore.on("getStatus", ScriptedMetastore.HANG_UP);
            eventually(() -> assertThat(rig.admin.get("/readyz").body()).isEqualTo("no metastore answers\n"));

            rig.clock.advance(PAST_EXPIRY);

            HttpResponse<String> answer = rig.admin.get("/readyz");
            assertThat(answer.statusCode()).isEqualTo(503);
            assertThat(answer.body()).isEqualTo("the certificate of tls.keystore has expired\n");
        }
    }
}
