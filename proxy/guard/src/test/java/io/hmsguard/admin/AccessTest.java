package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Rig.TOKEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Rig;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class AccessTest {
    private static final List<String> GUARDED = List.of(
            "/",
            "/incidents",
            "/incidents.csv",
            "/policy",
            "/table?name=risk.big",
            "/api/v1/incidents",
            "/metrics",
            "/assets/live.js");

    static Rig withToken() throws Exception {
        return Rig.scripted("max-partitions: 10", "admin: {listen: 127.0.0.1:0, token-file: token}");
    }

    @Test
    void onlyTheHealthRoutesAreOpen() throws Exception {
        try (Rig rig = withToken();
                CapturedLog log = new CapturedLog()) {
            for (String path : GUARDED) {
                assertThat(rig.admin.get(path).statusCode()).as(path).isEqualTo(401);
                assertThat(rig.admin
                                .get(path, "Authorization", "Bearer " + TOKEN + "x")
                                .statusCode())
                        .as(path)
                        .isEqualTo(401);
                assertThat(rig.admin
                                .get(path, "Authorization", "Bearer " + TOKEN)
                                .statusCode())
                        .as(path)
                        .isEqualTo(200);
            }
            assertThat(rig.admin.get("/healthz").statusCode()).isEqualTo(200);
            eventually(() -> assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(200));
            assertThat(log.text()).doesNotContain(TOKEN);
        }
    }

    @Test
    void aSessionCannotBeForgedAndExpires() throws Exception {
        try (Rig rig = withToken()) {
            HttpResponse<String> login = rig.admin.post(
                    "/login",
                    "next=//elsewhere.example&token=" + TOKEN,
                    "Content-Type",
                    "application/x-www-form-urlencoded");
            String header = login.headers().firstValue("Set-Cookie").orElseThrow();
            String cookie = header.split(";", 2)[0];

            assertThat(login.headers().firstValue("Location")).contains("/");
            assertThat(header).contains("HttpOnly", "SameSite").doesNotContain(TOKEN);
            assertThat(rig.admin.get("/", "Cookie", cookie).statusCode()).isEqualTo(200);
            assertThat(rig.admin.get("/", "Cookie", cookie.replace("=", "=9")).statusCode())
                    .isEqualTo(401);
            rig.clock.advance(Duration.ofHours(13));
            assertThat(rig.admin.get("/", "Cookie", cookie).statusCode()).isEqualTo(401);
        }
    }

    @Test
    void nothingChangesOnAGetOrFromAnotherOrigin() throws Exception {
        try (Rig rig = withToken()) {
            String bearer = "Bearer " + TOKEN;

            assertThat(rig.admin.get("/logout", "Authorization", bearer).statusCode())
                    .isEqualTo(405);
            assertThat(rig.admin.get("/login?token=" + TOKEN).headers().firstValue("Set-Cookie"))
                    .isEmpty();
            assertThat(rig.admin
                            .post("/logout", "", "Authorization", bearer, "Origin", "http://elsewhere.example")
                            .statusCode())
                    .isEqualTo(403);
            assertThat(rig.admin
                            .post("/login", "token=" + TOKEN, "Sec-Fetch-Site", "same-site")
                            .statusCode())
                    .isEqualTo(403);
            assertThat(rig.admin
                            .post("/logout", "", "Authorization", bearer, "Origin", rig.admin.url())
                            .statusCode())
                    .isEqualTo(303);
        }
    }

    @Test
    void withoutATokenAForeignNameForLoopbackIsRefused() throws Exception {
        try (Rig rig = Rig.scripted("");
                Socket socket = new Socket()) {
            socket.connect(Loopback.address(URI.create(rig.admin.url()).getPort()));

            socket.getOutputStream()
                    .write("GET /api/v1/incidents HTTP/1.0\r\nHost: rebound.example\r\n\r\n".getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 403");
        }
    }
}
