package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Files that are rolled into a local folder. */
class LocalRollsTest extends WithScriptedMetastore {
    private static final String ADD = "add-partitions: true";

    @Test
    void filesInUseHiddenOrEmptyTriggerNothingAndTheStuckAndEmptyAreReported() throws Exception {
        watch(ADD);
        List<String> files = List.of(
                "open.avro.tmp",
                "_open.avro",
                ".hidden",
                "x.COPYING",
                "stuck.avro.tmp",
                "_temporary/0/part",
                ".hive-staging/part");
        for (String file : files) {
            Disk.write(url(HOUR + "/" + file), "data");
        }
        Disk.backdate(url(HOUR + "/stuck.avro.tmp"));
        Disk.write(url(HOUR + "/empty.avro"), "");

        assertThat(push(files.stream()
                                .map(file -> url(HOUR + "/" + file))
                                .filter(url -> !url.contains("_open"))
                                .toArray(String[]::new))
                        .body())
                .contains("\"accepted\":0");
        eventually(() -> assertThat(page())
                .contains("stuck.avro.tmp has been in use for too long", "empty.avro was rolled empty"));
        awaitQuiet("poll");

        assertThat(impala.statements()).isEmpty();
        assertThat(partitions()).isEmpty();
        assertThat(folder.resolve("table/" + HOUR + "/stuck.avro.tmp")).hasContent("data");
        assertThat(folder.resolve("table/" + HOUR + "/empty.avro")).isEmptyFile();
    }

    @Test
    void theRemainsOfAnUploadAreRefreshedAwayOnceDeleted() throws Exception {
        watch(ADD);
        Disk.write(url(HOUR + "/put.avro._COPYING_"), "half");
        roll(HOUR + "/1.avro");
        eventually(() -> assertThat(impala.statements()).containsExactly(REFRESH_HOUR));
        awaitQuiet("poll");

        Files.delete(folder.resolve("table/" + HOUR + "/put.avro._COPYING_"));

        eventually(() -> assertThat(impala.statements()).containsExactly(REFRESH_HOUR, REFRESH_HOUR));
        awaitVisible(HOUR + ":1.avro");
    }

    @Test
    void aPushIsEnoughAndARepeatOrAPathElsewhereDoesNothing() throws Exception {
        watch("watch: push, " + ADD);
        String file = roll(HOUR + "/1.avro");

        assertThat(push(
                                file,
                                "file:/etc/passwd",
                                url("../elsewhere/1.avro"),
                                "hdfs://other" + file.substring(5),
                                "relative")
                        .body())
                .isEqualTo("{\"accepted\":1,\"ignored\":4}");
        awaitVisible(HOUR + ":1.avro");
        push(file, url("day=2026-01-01/hour=09/no-such.avro"));
        push(roll("day=2026-01-02/hour=00/2.avro").substring("file:".length()));

        awaitVisible(HOUR + ":1.avro", "day=2026-01-02/hour=00:2.avro");
        rig.admin.awaitMetric("freshness_pending", 0);
        assertThat(impala.statements()).hasSize(2);
        assertThat(partitions()).hasSize(2);
    }

    @Test
    void aPushThatIsWrongOrCannotBeStoredIsToldSo() throws Exception {
        watch("watch: push");
        for (String body : List.of("", "{", "[]", "{\"paths\": \"/a\"}", "{\"paths\": [1]}", "[".repeat(5000))) {
            assertThat(rig.admin.post("/api/v1/rolls", body).statusCode())
                    .as(body)
                    .isEqualTo(400);
        }
        assertThat(push(Collections.nCopies(1001, "/a").toArray(String[]::new)).body())
                .contains("at most 1,000");

        try (AutoCloseable locked = rig.lockStore()) {
            assertThat(push(roll(HOUR + "/1.avro")).statusCode()).isEqualTo(503);
        }
    }

    @Test
    void whatCameWhileFilesWereNotWatchedIsOld() throws Exception {
        watch("watch: none");
        roll(HOUR + "/1.avro");

        rig.setPolicy(policy(ADD));

        eventually(() -> assertThat(page()).contains(HOUR + " holds files, but is not a partition"));
        assertThat(partitions()).isEmpty();
    }

    @Test
    void theSweepFindsWhatNobodyAnnounced() throws Exception {
        watch("watch: push, sweep-interval: 200ms, " + ADD);

        roll(HOUR + "/1.avro");

        awaitVisible(HOUR + ":1.avro");
    }

    @Test
    void withoutAddPartitionsANewFolderIsOnlyReportedAndSoIsOneThatFitsNothing() throws Exception {
        setKeys("day date", "hour int");
        watch("add-partitions: false");

        for (String path : List.of(
                HOUR, "day=2026-01-01/hour=late", "day=2026-13-01/hour=1", "hour=1/day=2026-01-01", "day=2026-01-01")) {
            roll(path + "/1.avro");
        }

        rig.admin.awaitMetric("freshness_findings", 5);
        assertThat(page())
                .contains(
                        HOUR + " holds files, but is not a partition", "hour=late holds files, but fits no partition");
        assertThat(partitions()).isEmpty();
        assertThat(impala.statements()).isEmpty();
    }

    @Test
    void rollsWaitForATemplateThatFitsTheTable() throws Exception {
        watch("path-template: '{date}/{hour}', " + ADD);
        roll("2026-01-01/07/1.avro");
        eventually(() -> assertThat(page()).contains("must name exactly the table's keys: day, hour"));
        rig.admin.awaitMetric("freshness_pending", 1);

        rig.setPolicy(policy("path-template: '{day}/{hour}', " + ADD));

        awaitVisible(HOUR + ":1.avro");
    }

    @Test
    void aTableWithNoKeysIsRefreshedWhole() throws Exception {
        setKeys();
        watch("");

        roll("1.avro");

        awaitVisible(":1.avro");
        assertThat(impala.statements()).containsExactly("REFRESH t");
    }

    @Test
    void whereThereIsNoInotifyTheTableIsPolledAndThePageSaysWhy() throws Exception {
        watch("watch: inotify, " + ADD);
        eventually(() -> assertThat(page()).contains("only HDFS has inotify"));

        roll(HOUR + "/1.avro");

        awaitVisible(HOUR + ":1.avro");
    }
}
