package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.SeaweedFS;
import io.hmsguard.sandbox.SiteFile;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.SharedS3;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No roll is lost while a real S3 store cannot be read. */
class S3OutagesIT extends WithTableInS3 {
    enum Outage {
        WRONG_CREDENTIALS("credentials"),
        MISSING_BUCKET("has no bucket"),
        UNREACHABLE("cannot be reached"),
        /** As from a load balancer that has lost its route. */
        BARE_NOT_FOUND("fs.s3a.endpoint"),
        THROTTLED("throttling");

        final String named;

        Outage(String named) {
            this.named = named;
        }
    }

    private void begin(Outage outage) throws IOException {
        switch (outage) {
            case WRONG_CREDENTIALS -> proxy.spoilSignatures();
            case MISSING_BUCKET -> filer.deleteBucket(BUCKET);
            case UNREACHABLE -> proxy.stop();
            case BARE_NOT_FOUND -> proxy.answer(head -> true, 404, "");
            case THROTTLED -> proxy.answer(head -> true, 503, "SlowDown");
        }
    }

    /** A jump of the manual clock can time out a call to the metastore, which is logged too. */
    private static List<String> aboutFiles(CapturedLog log) {
        return log.lines().stream()
                .filter(line -> Stream.of("Not ready", "The metastore at", "Reading the tables under")
                        .noneMatch(line::startsWith))
                .toList();
    }

    /** One table is polled and one is pushed. Neither is swept after the outage, which would hide a lost roll. */
    @ParameterizedTest
    @EnumSource
    void rollsWaitWithOneMessageAndAreRefreshedAfterwards(Outage outage) throws Exception {
        hadoopChanges.put("fs.s3a.retry.throttle.limit", "0");
        metastore.catalog.create_table(draft("pushed"));
        addPartition("1", "t/h=1");
        writeOld(Stream.of("t/h=1", "t/h=2", "pushed/h=1"));
        rig = new Rig(metastore, "", settings());
        rig.setPolicy("""
                version: 1
                freshness: {add-partitions: true, sweep-interval: 1d, rules: [
                  {name: pushed, tables: risk.pushed, watch: push}, {name: polled, tables: risk.t}]}""");
        eventually(() -> assertThat(scans("sweep")).isEqualTo(2));
        eventually(() -> assertThat(scans("poll")).isOne());
        // No poll may run as the outage begins, since a bucket that is being deleted lists its folders as empty.
        for (int poll = 0; poll < 7; poll++) {
            pollOnce();
        }
        // Both tables were written just before the rule, which gets them a refresh after a minute.
        awaitSoon(() -> assertThat(statements).containsExactlyInAnyOrder("REFRESH t", "REFRESH pushed"));

        statements.clear();
        // Each table has a folder that is no partition, which is logged once.
        awaitSoon(() -> assertThat(rig.admin.metric("freshness_findings")).isEqualTo(2));

        try (CapturedLog log = new CapturedLog()) {
            begin(outage);
            if (outage != Outage.MISSING_BUCKET) {
                roll("t/h=5/1.avro");
                roll("pushed/h=6/1.avro");
            }
            assertThat(announce("ObjectCreated:Put", "pushed/h=6/1.avro")).contains("\"accepted\":1");
            asTimePasses(() -> assertThat(rig.admin.metric("freshness_failing")).isEqualTo(2));
            Instant later = rig.clock.instant().plusSeconds(30);
            asTimePasses(() -> assertThat(rig.clock.instant()).isAfter(later));
            assertThat(page()).contains("Polling risk.t failed").doesNotContain("own folder does not exist");
            assertThat(aboutFiles(log)).singleElement().asString().contains(outage.named, BUCKET);
            assertThat(statements).isEmpty();

            if (outage == Outage.MISSING_BUCKET) {
                proxy.stop();
                SharedS3.get().createBucket(BUCKET);
                Stream.of("t/h=1/old.avro", "t/h=2/old.avro", "t/h=5/1.avro", "pushed/h=6/1.avro")
                        .forEach(this::roll);
            }
            proxy.mend();
            asTimePasses(() -> assertThat(rig.admin.metric("freshness_failing")).isZero());
            asTimePasses(() -> assertThat(statements).contains(refresh(5), "REFRESH pushed PARTITION (h=6)"));
            assertThat(aboutFiles(log))
                    .filteredOn(line -> line.contains("works again"))
                    .hasSize(1);
        }

        assertThat(partitions()).as("h=2 is not taken for new").containsExactlyInAnyOrder("h=1", "h=5");
        assertThat(scans("sweep")).isEqualTo(2);
    }

    @Test
    void aGuardThatStartedWithAWrongSecretCatchesUpOnceItHasTheRightOne() throws Exception {
        hadoopChanges.put("fs.s3a.secret.key", "wrong");
        rig = Rig.onSystemClock(metastore, settings());
        setRule(ADD);
        eventually(() -> assertThat(page()).contains("Sweeping risk.t failed", "credentials"));
        roll("t/h=5/1.avro");
        push(roll("t/h=6/1.avro"));

        SiteFile.write(rig.settings().hadoopConfDir().resolve("core-site.xml"), SeaweedFS.hadoopSettings(proxy.port()));
        rig.restart();

        awaitStatements(refresh(5), refresh(6));
    }

    @Test
    void aSweepThatFailsBetweenPagesTakesNothingForRemoved() throws Exception {
        hadoopChanges.put("fs.s3a.paging.maximum", "2");
        addPartition("5", "t/h=5");
        writeOld(IntStream.range(0, 6).mapToObj(hour -> "t/h=" + hour));
        watch("watch: push, sweep-interval: 100ms, " + ADD);

        proxy.answer(head -> head.contains("continuation-token"), 404, "");
        eventually(() -> assertThat(page()).contains("Sweeping risk.t failed"));
        proxy.mend();
        awaitScans("sweep", 2);

        assertThat(statements).isEmpty();
        assertThat(partitions()).containsExactly("h=5");
    }

    @Test
    void aRunOfClosedPartitionsOutsideTheTableIsNotTakenForWrongCredentials() throws Exception {
        for (int hour = 10; hour < 30; hour++) {
            addPartition("" + hour, (hour < 20 ? "archive/open/" : "archive/private/") + hour);
        }
        proxy.answer(head -> head.contains("private"), 403, "AccessDenied");
        watch("watch: push, sweep-interval: 100ms");
        eventually(() -> assertThat(page()).contains("cannot be listed"));
        roll("archive/open/10/1.avro");

        eventually(() -> assertThat(statements).contains(refresh(10)));
        eventually(() -> assertThat(page()).doesNotContain("failed"));
    }

    @Test
    void oneClosedFolderIsReportedAndHidesNoOther() throws Exception {
        watch(ADD);
        proxy.answer(head -> head.contains("h%3D5"), 403, "AccessDenied");
        roll("t/h=5/1.avro");
        roll("t/h=6/1.avro");

        awaitStatements(refresh(6));
        assertThat(page()).contains("h=5 cannot be listed").doesNotContain("failed");
        proxy.mend();
        awaitStatements(refresh(5), refresh(6));
    }
}
