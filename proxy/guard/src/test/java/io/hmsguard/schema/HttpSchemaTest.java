package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.columnNames;
import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.CapturedLog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HttpSchemaTest extends WithScriptedAvroTables {
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Semaphore answers = new Semaphore(1_000_000);
    private HttpServer server;
    private String site;

    @BeforeEach
    void serve() throws Exception {
        server = HttpServer.create(Loopback.address(0), 0);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getRawPath();
            asked.add(path);
            answers.acquireUninterruptibly();
            byte[] body = (path.endsWith("huge") ? " ".repeat(5 << 20) + V2 : V2).getBytes(UTF_8);
            exchange.getResponseHeaders().add("ETag", "\"v2\"");
            if (path.contains("/to/")) {
                exchange.getResponseHeaders().add("Location", path.substring(path.indexOf("/to/") + 3));
                exchange.sendResponseHeaders(302, -1);
            } else if (exchange.getRequestHeaders().containsKey("If-None-Match")) {
                exchange.sendResponseHeaders(304, -1);
            } else {
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
            exchange.close();
        });
        server.start();
        site = "http://127.0.0.1:" + server.getAddress().getPort();
        rig.setPolicy("version: 1\nschemas: {roots: ['" + site + "/schemas', '" + root + "'], inline: true}");
    }

    @AfterEach
    void stopServing() {
        answers.release(1000);
        server.stop(0);
        threads.shutdown();
    }

    @Test
    void twentyCallersAtOnceMakeOneFetch() throws Exception {
        String name = withUrl(site + "/schemas/1.avsc");
        List<Future<List<String>>> calls = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            calls.add(rig.inBackground(() -> columnNames(rig.api(), name)));
        }

        for (Future<List<String>> call : calls) {
            assertThat(call.get()).containsExactly("id", "note");
        }
        assertThat(asked).containsExactly("/schemas/1.avsc");
        passRecheck();
        rig.admin.awaitMetric("schema_checks_total{result=\"unchanged\"", 1);
    }

    @Test
    void nothingOutsideTheRootsIsAskedForEvenByWayOfARedirect() throws Exception {
        for (String path : List.of(
                "/private/1",
                "/schemas/../private/1",
                "/schemas/%2e%2e/private/1",
                "/schemas/..;/private/1",
                "/schemas/..%2Fprivate/1",
                "/schemas/to/private/1")) {
            assertThat(inlined(withUrl(site + path))).as(path).isNull();
        }
        assertThat(asked).containsExactly("/schemas/to/private/1");

        assertThat(inlined(withUrl(site + "/schemas/to/schemas/2"))).contains("note");
    }

    @Test
    void aServerThatHangsDelaysNoCallForACachedTableOrAnotherServer() throws Exception {
        String cached = withUrl(site + "/schemas/1");
        String literal = inlined(cached);
        answers.drainPermits();
        passRecheck();
        eventually(() -> assertThat(asked).hasSize(2));

        assertThat(inlined(cached)).isEqualTo(literal);
        assertThat(inlined(withUrl(file("local.avsc", V1)))).isNotNull();
        assertThat(answers.getQueueLength()).as("looks still hanging").isOne();
        passRecheck();
        rig.admin.awaitMetric("schemas_failing", 1);
        assertThat(inlined(withUrl(site + "/schemas/never-read"))).isNull();
    }

    @Test
    void aTokenInAUrlStaysOutOfTheLogAndTheDashboard() throws Exception {
        try (CapturedLog log = new CapturedLog()) {
            assertThat(inlined(withUrl(site + "/schemas/huge?token=s3cret"))).isNull();

            assertThat(log.text()).contains("larger than 1 MB").doesNotContain("s3cret");
            assertThat(rig.admin.get("/schemas").body())
                    .contains("/schemas/huge")
                    .doesNotContain("s3cret");
        }
    }
}
