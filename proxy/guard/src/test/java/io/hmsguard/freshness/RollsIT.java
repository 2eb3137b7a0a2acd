package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.SharedHdfs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RollsIT extends WithImpala {
    private static final String ADD = "add-partitions: true";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRollIntoANewFolderRegistersItAndRefreshesJustThat(boolean onHdfs) throws Exception {
        if (onHdfs) {
            moveToHdfs();
        }
        watch(ADD);

        roll(HOUR + "/1.avro");
        awaitVisible(HOUR + ":1.avro");
        roll(HOUR + "/sub/2.avro");
        awaitVisible(HOUR + ":1.avro", HOUR + ":2.avro");
        Disk.of(url("")).delete(SharedHdfs.at(url(HOUR + "/sub")), true);
        awaitVisible(HOUR + ":1.avro");

        awaitQuiet("poll");
        assertThat(impala.statements()).containsExactly(REFRESH_HOUR, REFRESH_HOUR, REFRESH_HOUR);
        assertThat(coordinator.openOperations()).isZero();
    }

    @Test
    void aFileThatIsNeverRenamedCountsOnceHdfsSaysThatItIsClosed() throws Exception {
        moveToHdfs();
        watch(ADD);

        try (FSDataOutputStream out = SharedHdfs.files().create(SharedHdfs.at(url(HOUR + "/growing.avro")))) {
            out.write(1);
            out.hsync();
            awaitQuiet("poll");
            assertThat(impala.statements()).isEmpty();
        }

        awaitVisible(HOUR + ":growing.avro");
    }

    @Test
    void aPathThatHdfsDoesNotAllowHoldsUpNoLaterPush() throws Exception {
        moveToHdfs();
        watch("watch: push, " + ADD);
        push(url("day=2026-01-01/hour=07:00/1.avro"));
        rig.admin.awaitMetric("scans_total{kind=\"notice\"", 1);

        push(roll(HOUR + "/1.avro"));

        awaitVisible(HOUR + ":1.avro");
    }

    @Test
    void oldFoldersAreOnlyReportedAndADroppedPartitionStaysDropped() throws Exception {
        Disk.backdate(roll("day=2020-01-01/hour=00/old.avro"));
        watch("sweep-interval: 200ms, " + ADD);
        roll(HOUR + "/1.avro");
        roll(HOUR + "/2.avro");
        awaitVisible(HOUR + ":1.avro", HOUR + ":2.avro");
        awaitQuiet("sweep");

        rig.api().drop_partition_by_name(DB, name, HOUR, false);
        Files.delete(folder.resolve("table/" + HOUR + "/1.avro"));
        push(url(HOUR + "/2.avro"), url("day=2020-01-01/hour=00/old.avro"));
        awaitVisible();
        awaitQuiet("sweep");
        rig.restart();
        awaitQuiet("sweep");

        assertThat(partitions()).isEmpty();
        eventually(() -> assertThat(page())
                .contains("day=2020-01-01/hour=00 holds files, but is not a partition", HOUR + " holds files"));
        roll(HOUR + "/late.avro");
        awaitVisible(HOUR + ":2.avro", HOUR + ":late.avro");
    }

    @Test
    void aTemplateNamesTheKeysAndNumbersLoseTheirPadding() throws Exception {
        setKeys("year int", "month int", "day string");
        watch("path-template: '{year}/{month}/d{day}', " + ADD);

        roll("2026/11/d05/1.avro");
        awaitVisible("year=2026/month=11/day=05:1.avro");
        roll("2026/07/d05/2.avro");
        awaitVisible("year=2026/month=11/day=05:1.avro", "year=2026/month=7/day=05:2.avro");

        assertThat(impala.statements())
                .containsExactly(
                        "REFRESH t PARTITION (year=2026, month=11, day='05')",
                        "REFRESH t PARTITION (year=2026, month=7, day='05')");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a%2Fb 10%3A30              | REFRESH t PARTITION (day='a/b 10:30')
            __HIVE_DEFAULT_PARTITION__ | REFRESH t PARTITION (day=NULL)
            o%27k); drop table x; --   | REFRESH t
            back%5Cslash               | REFRESH t
            Zürich                     | REFRESH t
            """)
    void oddValuesBecomeVisibleAndStayInsideTheirQuotes(String escaped, String statement) throws Exception {
        moveToHdfs();
        setKeys("day string");
        watch(ADD);

        roll("day=" + escaped + "/1.avro");

        awaitVisible("day=" + escaped + ":1.avro");
        assertThat(impala.statements()).containsExactly(statement);
    }

    @Test
    void inotifyResumesAfterARestartAndSweepsWhenEditsArePurged() throws Exception {
        moveToHdfs();
        watch("watch: inotify, " + ADD);
        roll(HOUR + "/1.avro");
        awaitVisible(HOUR + ":1.avro");
        roll(HOUR + "/2.avro");
        awaitVisible(HOUR + ":1.avro", HOUR + ":2.avro");
        assertThat(rig.admin.metric("rolls_total{by=\"notice\"")).isPositive();
        assertThat(rig.admin.metric("scans_total{kind=\"poll\"")).isZero();

        rig.stop();
        roll(HOUR + "/3.avro");
        rig.start();
        eventually(() -> assertThat(rig.admin.metric("scans_total{kind=\"notice\""))
                .as("edits replayed")
                .isPositive());

        rig.stop();
        roll(HOUR + "/4.avro");
        purgeEdits();
        try (CapturedLog log = new CapturedLog()) {
            rig.start();
            eventually(() -> assertThat(log.text()).contains("were purged before they were read"));
        }
        roll(HOUR + "/5.avro");
        eventually(() -> assertThat(impala.files(name)).hasSize(5));
    }

    @Test
    void inotifySeesTheTablesWholeFolderBeingSwapped() throws Exception {
        moveToHdfs();
        watch("watch: inotify, " + ADD);
        roll(HOUR + "/1.avro");
        awaitVisible(HOUR + ":1.avro");
        String root = table.getSd().getLocation();
        Disk.roll(root + "-new/" + HOUR + "/2.avro");

        SharedHdfs.files().rename(SharedHdfs.at(root), SharedHdfs.at(root + "-old"));
        SharedHdfs.files().rename(SharedHdfs.at(root + "-new"), SharedHdfs.at(root));

        awaitVisible(HOUR + ":2.avro");
    }

    @Test
    void inotifySeesATruncationAndAnAppend() throws Exception {
        moveToHdfs();
        watch("watch: inotify, " + ADD);
        String file = roll(HOUR + "/1.avro");
        awaitVisible(HOUR + ":1.avro");
        rig.admin.awaitMetric("freshness_pending", 0);
        int before = impala.statements().size();

        assertThat(SharedHdfs.files().truncate(SharedHdfs.at(file), 0))
                .as("done at once, so that no close follows")
                .isTrue();
        eventually(() -> assertThat(impala.statements()).hasSize(before + 1));
        try (FSDataOutputStream out = SharedHdfs.files().append(SharedHdfs.at(file))) {
            out.write(1);
        }

        eventually(() -> assertThat(impala.statements()).hasSize(before + 2).containsOnly(REFRESH_HOUR));
    }

    @ParameterizedTest
    @CsvSource({"inotify, true", "inotify, false", "poll, false", "push, false"})
    void aPartitionOutsideItsTableIsFollowedOnHdfs(String watch, boolean tableOnHdfs) throws Exception {
        if (tableOnHdfs) {
            moveToHdfs();
        }
        String location = SharedHdfs.get().url(SharedHdfs.newFolder());
        watch("watch: " + watch);
        Partition partition = new Partition(
                List.of("2026-01-01", "07"), DB, name, 0, 0, table.getSd().deepCopy(), Map.of());
        partition.getSd().setLocation(location);
        rig.api().add_partition(partition);

        List<String> files = new ArrayList<>();
        for (String file : List.of("1.avro", "2.avro", "3.avro")) {
            String url = Disk.roll(location + "/" + file);
            if (watch.equals("push")) {
                eventually(() -> assertThat(push(url).body()).contains("\"accepted\":1"));
            }
            files.add(HOUR + ":" + file);
            awaitVisible(files.toArray(String[]::new));
        }
    }

    @Test
    void aPushedFileThatIsStillOpenCountsOnceItIsClosedAlsoAfterARestart() throws Exception {
        moveToHdfs();
        watch("watch: push, " + ADD);
        Disk.write(url(HOUR + "/older.avro.tmp"), "data");

        try (FSDataOutputStream out = SharedHdfs.files().create(SharedHdfs.at(url(HOUR + "/open.avro")))) {
            out.write(1);
            out.hsync();
            push(url(HOUR + "/open.avro"));
            awaitQuiet("notice");
            rig.restart();
            awaitQuiet("notice");
            assertThat(impala.statements()).isEmpty();
        }

        awaitVisible(HOUR + ":open.avro");
    }

    private static void purgeEdits() throws IOException {
        DistributedFileSystem hdfs = (DistributedFileSystem) SharedHdfs.files();
        for (int i = 0; i < 6; i++) {
            hdfs.rollEdits();
            hdfs.setSafeMode(SafeModeAction.ENTER);
            hdfs.saveNamespace();
            hdfs.setSafeMode(SafeModeAction.LEAVE);
        }
    }
}
