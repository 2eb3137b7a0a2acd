package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Rig;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the senders of event notifications need of the admin port. */
class S3SendersTest {
    private static final String ROLLS = "/api/v1/rolls";

    private static String basic(String password) {
        return "Basic " + Base64.getEncoder().encodeToString(("s3:" + password).getBytes(UTF_8));
    }

    @Test
    void theTokenMayBeAPasswordForRollsAndForNothingElse() throws Exception {
        try (Rig rig = Rig.scripted("", "admin: {listen: 127.0.0.1:0, token-file: token}")) {
            HttpResponse<String> asked = rig.admin.post(ROLLS, S3Events.TEST_EVENT);
            assertThat(asked.statusCode()).isEqualTo(401);
            assertThat(asked.headers().firstValue("WWW-Authenticate").orElseThrow())
                    .startsWith("Basic realm=");

            assertThat(rig.admin
                            .post(ROLLS, S3Events.TEST_EVENT, "Authorization", basic(Rig.TOKEN))
                            .body())
                    .isEqualTo("{\"accepted\":0,\"ignored\":0}");
            for (String wrong : List.of(basic(Rig.TOKEN + "x"), basic(""), "Basic !")) {
                assertThat(rig.admin
                                .post(ROLLS, S3Events.TEST_EVENT, "Authorization", wrong)
                                .statusCode())
                        .isEqualTo(401);
            }
            assertThat(rig.admin
                            .get("/api/v1/statements", "Authorization", basic(Rig.TOKEN))
                            .statusCode())
                    .isEqualTo(401);
        }
    }

    @Test
    void aSubscriptionIsLeftToTheAdminAndItsUrlIsNotFetched() throws Exception {
        try (Rig rig = Rig.scripted("");
                LoopbackServer named = new LoopbackServer(socket -> {});
                CapturedLog log = new CapturedLog()) {
            HttpResponse<String> reply = rig.admin.post(ROLLS, """
                    {"Type": "SubscriptionConfirmation", "TopicArn": "arn:aws:sns:eu-west-1:1:rolls", "Token": "0a1b",
                     "SubscribeURL": "http://127.0.0.1:%1$d/", "SigningCertURL": "http://127.0.0.1:%1$d/"}""".formatted(named.port()));

            assertThat(reply.statusCode()).isEqualTo(200);
            assertThat(log.text())
                    .contains("run the command at /api/v1/sns-confirmation")
                    .doesNotContain("0a1b");
            assertThat(rig.admin.json("/api/v1/sns-confirmation").get("command").asText())
                    .isEqualTo("aws sns confirm-subscription --topic-arn arn:aws:sns:eu-west-1:1:rolls --token 0a1b");
            assertThat(named.accepted()).isZero();
        }
    }
}
