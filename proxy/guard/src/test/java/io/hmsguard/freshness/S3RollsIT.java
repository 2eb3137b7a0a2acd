package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What polls, sweeps and events find in a real S3 store, and how many requests they take. */
class S3RollsIT extends WithTableInS3 {

    private static Stream<String> numbered(String format, int count) {
        return IntStream.range(0, count).mapToObj(format::formatted);
    }

    @Test
    void anIdlePollTakesFiveRequestsAndTheNextFindsNewHoursAndDays() throws Exception {
        setKeys("d", "h");
        writeOld(numbered("t/d=%02d", 20).flatMap(day -> numbered(day + "/h=%d", 10)));
        writeOld(Stream.of("t/d=19/h=9"));
        watchByDefault(ADD);
        assertThat(proxy.requests()).as("a sweep and a poll").hasSize(1 + 5);
        assertThat(pollOnce()).hasSize(5);

        roll("t/d=19/h=9/1.avro");
        roll("t/d=19/h=10/1.avro");
        roll("t/d=20/h=0/1.avro");
        pollOnce();

        awaitSoon(() -> assertThat(partitions()).containsExactlyInAnyOrder("d=19/h=9", "d=19/h=10", "d=20/h=0"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2"})
    void aFolderOfManyPagesIsPolledByItsEndAndOnePageInTurnDespiteAStrayFile(String listVersion) throws Exception {
        hadoopChanges.put("fs.s3a.list.version", listVersion);
        setKeys("d");
        writeOld(Stream.concat(numbered("t/d=%04d", 2100), Stream.of("t/d=__HIVE_DEFAULT_PARTITION__", "t")));
        writeOld(Stream.of("t/d=2099"));
        watchByDefault(ADD);
        assertThat(pollOnce()).hasSize(4);

        roll("t/d=2100/1.avro");
        roll("t/d=1500b/1.avro");
        pollOnce();
        awaitSoon(() -> assertThat(partitions()).containsExactly("d=2100"));
        pollOnce();
        pollOnce();
        awaitSoon(() -> assertThat(partitions()).containsExactlyInAnyOrder("d=2100", "d=1500b"));
        assertThat(scans("sweep")).isOne();
    }

    @Test
    void aBackfillDoesNotMakePollsCostlyNorHideTheFolderBeingWritten() throws Exception {
        setKeys("d");
        watchByDefault("add-partitions: false");
        eventually(
                () -> assertThat(scans("recheck")).as("of the missing folder").isOne());
        filer.write(numbered("t/d=%03d/1.avro", 200).map(this::url).toList());
        pollOnce();

        assertThat(pollOnce().size()).isBetween(32, 36);
        roll("t/d=199/2.avro");
        pollOnce();
        assertThat(rig.admin.metric("rolls_total{by=\"poll\"")).isEqualTo(201);
    }

    @Test
    void recentFoldersOfEveryBranchGetTheirTurn() throws Exception {
        setKeys("region", "d");
        writeOld(numbered("t/region=%d", 5).flatMap(region -> numbered(region + "/d=%d", 2)));
        watchByDefault(ADD);
        roll("t/region=1/d=2/1.avro");
        roll("t/region=2/d=1/1.avro");
        for (int i = 0; i < 10; i++) {
            pollOnce();
        }
        awaitSoon(() -> assertThat(partitions()).containsExactlyInAnyOrder("region=1/d=2", "region=2/d=1"));
    }

    @Test
    void aFolderThatWasMadeAheadIsPolledWhenItsTurnComes() throws Exception {
        for (int hour = 10; hour < 60; hour++) {
            addPartition("" + hour, "t/h=" + hour);
            files().mkdirs(new Path(url("t/h=" + hour)));
        }
        writeOld(Stream.of("t/h=10"));
        watchByDefault(ADD);
        roll("t/h=11/1.avro");
        pollOnce();
        awaitSoon(() -> assertThat(statements).containsExactly(refresh(11)));
    }

    @Test
    void aSweepFindsEveryChangeAndOtherwiseTakesOneRequestAndRefreshesNothing() throws Exception {
        for (int hour = 1; hour <= 5; hour++) {
            addPartition("" + hour, "t/h=" + hour);
        }
        writeOld(Stream.of(
                "t/h=1", "t/h=2", "t/h=3", "t/h=4/sub", "t/h=5", "t/h=5/_temporary/0", "t/h=1-", "t/.staging"));
        watch("watch: push, sweep-interval: 100ms, " + ADD);
        long settled = System.currentTimeMillis() + 2500;
        eventually(() -> assertThat(System.currentTimeMillis()).isGreaterThan(settled));
        awaitScans("sweep", 2);
        int before = proxy.requests().size();
        awaitScans("sweep", 3);
        assertThat(proxy.requests().stream().skip(before).distinct()).hasSize(1);
        assertThat(statements).isEmpty();

        roll("t/h=1/late.avro");
        roll("t/h=2/old.avro");
        files().delete(new Path(url("t/h=3")), true);
        roll("t/h=4/sub/late.avro");
        roll("t/h=5/_temporary/0/part");
        roll("t/h=5/open.avro.tmp");
        roll("t/h=0/new.avro");

        eventually(
                () -> assertThat(statements).containsOnly(refresh(0), refresh(1), refresh(2), refresh(3), refresh(4)));
    }

    @Test
    void aTableWhoseSweepTakesManyRequestsIsSweptLessOften() throws Exception {
        for (int hour = 0; hour < 90; hour++) {
            addPartition("" + hour, "archive/" + hour);
        }
        writeOld(numbered("archive/%d", 90));
        rig = new Rig(metastore, "", settings());
        rig.setPolicy("version: 1\nfreshness: {rules: {name: rolls, tables: 'risk.*', watch: push}}");
        eventually(() -> assertThat(scans("sweep")).isEqualTo(2));
        roll("archive/7/late.avro");

        rig.clock.advance(Duration.ofMinutes(14));
        awaitStatements("REFRESH t");
        eventually(() -> assertThat(scans("sweep")).isEqualTo(3));
        assertThat(proxy.requests())
                .filteredOn(line -> line.contains("archive"))
                .hasSize(90);
        rig.clock.advance(Duration.ofMinutes(1));
        awaitSoon(() -> assertThat(statements).contains(refresh(7)));
    }

    @Test
    void aReportedFolderIsListedAgainAtOneRequestAMinute() throws Exception {
        filer.write(numbered("t/h=1/%d.avro", 1001).map(this::url).toList());
        files().createNewFile(new Path(url("t/h=1/empty.avro")));
        watchByDefault("add-partitions: false");
        eventually(() -> assertThat(scans("recheck")).isOne());

        for (int poll = 0; poll < 11; poll++) {
            pollOnce();
        }
        assertThat(scans("recheck")).as("the folder takes two requests").isOne();
        pollOnce();
        eventually(() -> assertThat(scans("recheck")).isEqualTo(2));
    }

    @Test
    void aFileFromTheSecondInWhichTheRuleBeganIsARoll() throws Exception {
        eventually(() -> assertThat(System.currentTimeMillis() % 1000).isBetween(100L, 300L));
        rig = new Rig(metastore, "", settings());
        roll("t/h=5/1.avro");
        setRule(ADD);
        eventually(this::assertSwept);
        awaitSoon(() -> assertThat(statements).containsExactly(refresh(5)));
    }

    @Test
    void eventsAddAndRefreshPartitionsAndTheRestAreTakenAndIgnored() throws Exception {
        setKeys("at");
        watch("watch: push, " + ADD);
        String refresh = "REFRESH t PARTITION (at='01 07:00')";
        String file = "t/at=01 07%3A00/a+b.avro";
        files().createNewFile(new Path(url("t/at=01 07%3A00/_SUCCESS")));
        roll(file);

        assertThat(announce("ObjectCreated:Put", file)).contains("\"accepted\":1");
        awaitStatements(refresh);
        files().delete(new Path(url(file)), false);
        announce("ObjectRemoved:Delete", file);
        awaitStatements(refresh, refresh);

        for (String other :
                List.of("other/a.avro", file + ".tmp", "t/_temporary/0/a.avro", "t/__magic_job-1/a.avro", "t/at=1/")) {
            assertThat(announce("ObjectCreated:Put", other)).isEqualTo("{\"accepted\":0,\"ignored\":1}");
        }
    }

    @Test
    void aRenameThatIsACopyAndThenADeleteEndsInARefreshAfterBoth() throws Exception {
        addPartition("5", "t/h=5");
        watch("watch: push");
        roll("t/h=5/a.avro._COPYING_");
        roll("t/h=5/a.avro");
        announce("ObjectCreated:Copy", "t/h=5/a.avro");
        awaitStatements(refresh(5));

        files().delete(new Path(url("t/h=5/a.avro._COPYING_")), false);
        announce("ObjectRemoved:Delete", "t/h=5/a.avro._COPYING_");
        awaitStatements(refresh(5), refresh(5));
    }

    @Test
    void anEventFindsATableWhoseLocationHasAnotherScheme() throws Exception {

        table.getSd().setLocation(url("t").replace("s3a:", "s3:"));
        setKeys("h");
        watch("watch: push, " + ADD);
        roll("t/h=5/1.avro");
        announce("ObjectCreated:Put", "t/h=5/1.avro");
        push(roll("t/h=6/1.avro"));
        eventually(() -> assertThat(partitions()).containsExactlyInAnyOrder("h=5", "h=6"));
    }

    @Test
    void aSweepFindsThatAnAnnouncedFolderHasGoneWithItsParent() throws Exception {
        setKeys("d", "h");
        writeOld(Stream.of("t/d=1/h=1"));
        watchByDefault("watch: push, " + ADD);
        String refresh = "REFRESH t PARTITION (d='2', h='1')";
        roll("t/d=2/h=1/a.avro");
        announce("ObjectCreated:Put", "t/d=2/h=1/a.avro");
        awaitSoon(() -> assertThat(statements).contains(refresh));
        // The refresh for the old file would otherwise come with the sweep's, and stand for it.
        rig.clock.advance(Duration.ofMinutes(1));
        awaitSoon(() -> assertThat(statements).contains("REFRESH t"));
        files().delete(new Path(url("t/d=2")), true);

        rig.clock.advance(Duration.ofMinutes(11));

        awaitSoon(() -> assertThat(statements).filteredOn(refresh::equals).hasSize(2));
    }
}
