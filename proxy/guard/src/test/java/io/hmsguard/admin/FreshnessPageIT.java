package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FreshnessPageIT extends WithBrowser {
    private static final String PAGE = "/freshness";
    private static final String STATE = "#tables .badge";
    private static final AtomicInteger NEXT = new AtomicInteger();

    private final String table = "shown_" + NEXT.incrementAndGet();
    private volatile Callable<?> impalasAnswer = () -> true;
    private Coordinator impala;

    @TempDir
    Path root;

    @BeforeEach
    void startImpala() throws Exception {
        impala = new Coordinator(0, (sql, options) -> impalasAnswer);
        AvroTables.store(HourlyTable.draft(DB, table, "file:" + root.resolve("t"), ""));
    }

    @AfterEach
    @Override
    void stopGuard() throws Exception {
        try (Coordinator last = impala) {
            super.stopGuard();
        }
    }

    private void watch(String keys) throws Exception {
        watch(
                "impala: {uris: '" + Loopback.uri(impala.port())
                        + "', min-interval: 10ms, max-rate: 1000, max-partition-refreshes: 100}",
                keys);
        awaitPageAsTimePasses(PAGE, STATE, "fresh");
    }

    private void watch(String settings, String keys) throws Exception {
        rig = new Rig(Metastores.hive4(), "", settings);
        rig.setPolicy(
                "version: 1\nfreshness: {poll-interval: 1s, sweep-interval: 24h, rules: {name: flume, tables: risk."
                        + table + ", " + keys + "}}");
    }

    /** The file is dated by the guard's clock, and announced. */
    private Path roll(int hour, String name, String text) throws Exception {
        Path file = Files.writeString(
                Files.createDirectories(root.resolve("t/day=1/hour=" + hour)).resolve(name), text);
        Files.setLastModifiedTime(file, FileTime.from(rig.clock.instant()));
        assertThat(rig.admin
                        .post("/api/v1/rolls", "{\"paths\": [\"" + file + "\"]}")
                        .statusCode())
                .isEqualTo(200);
        return file;
    }

    @Test
    void aTableIsNotFreshIfImpalaIsToldNothingOrItsFolderIsGone() throws Exception {
        watch("", "watch: poll");
        awaitPageAsTimePasses(PAGE, STATE, "Impala not told");

        Files.delete(root.resolve("t"));
        awaitPageAsTimePasses(PAGE, "#tables", "no folder", "own folder does not exist");

        Files.createDirectory(root.resolve("t"));
        awaitPageAsTimePasses(PAGE, STATE, "Impala not told");
    }

    @Test
    void aTableThatFailsIsNotFreshThoughNothingIsPending() throws Exception {
        watch("impala: {dry-run: true}", "path-template: '{nothing}'");

        awaitPageAsTimePasses(PAGE, STATE, "failing");
        assertThat(browser.text("#summary")).contains("0 pending");
    }

    @Test
    void findingsGoWhenTheirCauseDoesWithoutASweep() throws Exception {
        watch("watch: push, stuck-after: 1s");
        roll(1, "a.avro", "data");
        awaitPageAsTimePasses(PAGE, "#tables", "files unread", "is not a partition");
        rig.api().append_partition(DB, table, List.of("1", "1"));
        awaitPageAsTimePasses(PAGE, STATE, "fresh");
        assertThat(browser.text("#tables")).doesNotContain("is not a partition");

        Path stuck = roll(1, "b.avro.tmp", "half");
        rig.clock.advance(Duration.ofSeconds(5));
        Path empty = roll(1, "c.avro", "");
        awaitPageAsTimePasses(PAGE, "#tables", "in use for too long", "rolled empty");
        Files.delete(stuck);
        Files.delete(empty);

        awaitPageAsTimePasses(PAGE, "#summary", "To look at\n0");
        assertThat(rig.admin.metric("scans_total{kind=\"sweep\"")).isOne();
    }

    @Test
    void anImpalaThatHangsShowsAsAStatementInFlightAndThenAsAFailure() throws Exception {
        watch("add-partitions: true");
        CountDownLatch answer = new CountDownLatch(1);
        impalasAnswer = () -> answer.await(1, TimeUnit.MINUTES);
        roll(1, "a.avro", "data");
        awaitPageAsTimePasses(PAGE, "#statements", "REFRESH", "in flight");

        rig.clock.advance(Duration.ofSeconds(61));

        awaitPage(PAGE, "#tables", "failing", "Impala has not answered REFRESH");
        assertThat(rig.admin.metric("freshness_failing")).isOne();
        answer.countDown();
        awaitPageAsTimePasses(PAGE, STATE, "fresh");
    }

    @Test
    void afterARestartWithTheMetastoreDownStoredTablesAndRollsAreShown() throws Exception {
        watch("add-partitions: true");
        rig.tap.inject((call, metastore) -> {
            throw new IOException("down");
        });
        roll(1, "a.avro", "data");
        awaitPageAsTimePasses(PAGE, "#summary", "1 pending");

        rig.restart();

        awaitPageAsTimePasses(
                PAGE, "main", "Reading the tables under freshness rules failed", "1 pending", "risk." + table);
        assertThat(browser.count("main .served")).isZero();
    }

    @Test
    void statementsShowTheirCauseRetriesShareARowAndOlderOnesHaveAPage() throws Exception {
        watch("watch: push, add-partitions: true");
        for (int hour = 0; hour < 26; hour++) {
            roll(hour, "a.avro", "data");
        }
        eventually(() -> {
            rig.clock.advance(Duration.ofSeconds(1));
            assertThat(rig.admin.metric("impala_statements_total")).isGreaterThanOrEqualTo(26);
        });
        impalasAnswer = () -> {
            throw new IllegalStateException("AuthorizationException: no");
        };
        rig.api().append_partition(DB, table, List.of("2", "0"));

        eventually(() -> {
            rig.clock.advance(Duration.ofSeconds(10));
            open(PAGE);
            assertThat(browser.text("#statements")).containsPattern("\\d times");
        });
        assertThat(browser.text("#statements"))
                .contains("for a write through the guard", "for a new file")
                .containsOnlyOnce("AuthorizationException");
        assertThat(browser.text("#added")).contains("risk." + table, "day=1/hour=");
        assertThat(browser.count("#statements tr[id]")).isEqualTo(25);
        browser.follow("[rel=next]");
        assertThat(browser.text("#statements")).contains("Older statements", "for a new file");
        assertWholeOnSmallScreens(PAGE, "risk." + table, "failing");
        assertThat(browser.text("#statements")).containsPattern("\\d:\\d\\d:\\d\\d");
    }
}
