package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.hmsguard.sandbox.Flume;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.SharedHdfs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Flume, HDFS and metastore. Only Impala is a stand-in. */
class FlumeIT extends WithImpala {
    private static final Instant SEVEN = Instant.parse("2026-01-01T07:30:00Z");

    @Tag("engines")
    @ParameterizedTest
    @ValueSource(strings = {"poll", "inotify", "push"})
    void aNewHourAndANewColumnBecomeVisibleWithNoManualStep(String watch) throws Exception {
        moveToHdfs();
        String first = SharedHdfs.get().url(SharedHdfs.newFolder() + "/1.avsc");
        Disk.write(first, V1);
        table.putToParameters(URL_KEY, first);
        createTable();
        rig = Rig.onSystemClock(impalaSetting() + "\nadmin: {listen: 127.0.0.1:0, token-file: token}");
        rig.setPolicy(policy("add-partitions: true, watch: " + watch));
        String notifier = watch.equals("push") ? "url=" + rig.admin.url() + ",token-file=" + rig.path("token") : "";
        try (Flume flume = new Flume(table.getSd().getLocation(), notifier)) {
            flume.send(SEVEN, first, "{\"id\": 1}");
            eventually(() -> assertThat(impala.files(name))
                    .as(flume.log())
                    .singleElement()
                    .asString()
                    .matches(HOUR + ":sandbox-v1\\.\\d+\\.avro"));

            Finished published = Finished.run(
                    "",
                    GuardProcess.launcher(),
                    "schema",
                    "publish",
                    "--metastore",
                    Loopback.uri(rig.port()),
                    "--table",
                    "risk." + name,
                    Files.writeString(folder.resolve("next.avsc"), V2));
            String second = published.output().lines().reduce("", (earlier, later) -> later);
            flume.send(SEVEN.plus(Duration.ofHours(1)), second, "{\"id\": 2, \"note\": {\"string\": \"new\"}}");

            eventually(() ->
                    assertThat(impala.columns(name)).as(published.output()).containsExactly("id", "note"));
            eventually(() -> assertThat(impala.files(name))
                    .hasSize(2)
                    .anyMatch(file -> file.startsWith("day=2026-01-01/hour=08:sandbox-v2")));
            assertThat(impala.statements())
                    .containsExactly(REFRESH_HOUR, "REFRESH t", REFRESH_HOUR.replace("07", "08"));
        }
    }

    @Test
    void theSinkGoesOnWhileTheGuardIsAwayAndItsRollsArriveLater() throws Exception {
        String schema = "file:" + Files.writeString(folder.resolve("1.avsc"), V1);
        int port = Loopback.freePort();
        List<String> bodies = new CopyOnWriteArrayList<>();
        try (Flume flume = new Flume(table.getSd().getLocation(), "url=http://127.0.0.1:" + port)) {
            flume.send(SEVEN, schema, "{\"id\": 1}");
            eventually(() -> assertThat(flume.log()).contains("WARNING: the guard does not take rolls"));
            flume.send(SEVEN.plus(Duration.ofHours(1)), schema, "{\"id\": 2}");
            eventually(() -> assertThat(folder.resolve("table/day=2026-01-01/hour=08"))
                    .isDirectoryContaining("glob:**/sandbox*.avro"));

            HttpServer guard = takeRolls(port, bodies);
            try {
                eventually(() -> assertThat(bodies.toString())
                        .contains(url(HOUR), "hour=08")
                        .doesNotContain(".tmp"));
            } finally {
                guard.stop(0);
            }
        }
    }

    private static HttpServer takeRolls(int port, List<String> bodies) throws IOException {
        HttpServer guard = HttpServer.create(Loopback.address(port), 0);
        guard.createContext("/api/v1/rolls", exchange -> {
            bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(200, -1);
        });
        guard.start();
        return guard;
    }

    /** Flume renames a file that it could not close, and closes it later. A rename that failed may have been done. */
    @ParameterizedTest
    @CsvSource({"close-fails, retryInterval = 1, 2", "rename-fails, closeTries = 1, 1"})
    void aFileIsAnnouncedOnceItIsWholeThoughItsRollFailed(String fault, String setting, int announcements)
            throws Exception {
        String schema = "file:" + Files.writeString(folder.resolve("1.avsc"), V1);
        int port = Loopback.freePort();
        List<String> bodies = new CopyOnWriteArrayList<>();
        HttpServer guard = takeRolls(port, bodies);
        try (Flume flume = new Flume(
                "faulty:" + folder.resolve(fault), "url=http://127.0.0.1:" + port, "a1.sinks.table.hdfs." + setting)) {
            flume.send(SEVEN, schema, "{\"id\": 1}");

            eventually(() -> assertThat(Pattern.compile(HOUR + "/sandbox-v1\\.\\d+\\.avro\"")
                            .matcher(bodies.toString())
                            .results())
                    .as("announcements in " + bodies)
                    .hasSize(announcements));
        } finally {
            guard.stop(0);
        }
    }

    @Test
    void aFlumeThatCannotBeHookedStartsAndIsToldLoudly() throws Exception {
        Path source = Files.writeString(folder.resolve("BucketWriter.java"), """
                package org.apache.flume.sink.hdfs;
                public class BucketWriter { public static void main(String[] args) { System.out.println("started"); } }""");
        Path bin = Path.of(System.getProperty("java.home"), "bin");
        Finished.run("", bin.resolve("javac"), "-d", folder, source);

        Finished flume = Finished.run(
                "",
                bin.resolve("java"),
                "-javaagent:" + Flume.notifierJar() + "=url=http://127.0.0.1:" + Loopback.freePort(),
                "-cp",
                folder,
                "org.apache.flume.sink.hdfs.BucketWriter");

        assertThat(flume.output()).contains("ERROR: ROLLED FILES WILL NOT BE ANNOUNCED", "cannot be hooked", "started");
    }

    @Test
    void theJarIsForJava8AndHoldsNothingThatCouldClash() throws Exception {
        try (ZipFile jar = new ZipFile(Flume.notifierJar().toFile())) {
            for (ZipEntry entry :
                    jar.stream().filter(it -> it.getName().endsWith(".class")).toList()) {
                assertThat(entry.getName()).startsWith("io/hmsguard/flume/");
                assertThat(jar.getInputStream(entry).readNBytes(8)[7])
                        .as("the class file version of " + entry)
                        .isLessThanOrEqualTo((byte) 52);
            }
        }
    }
}
