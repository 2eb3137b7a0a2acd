package io.hmsguard.incident;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Settings;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingMethod.Unit;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.hmsguard.testing.ManualClock;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecorderTest {
    private final ManualClock clock = new ManualClock();
    private final Metrics metrics = new Metrics();
    private final Journal journal = new Journal(metrics);
    private final Incidents incidents = new Incidents(journal, incident -> {}, clock, clock);

    @TempDir
    Path folder;

    private StateStore store;
    private Recorder recorder;

    @BeforeEach
    void open() {
        store = StateStore.forGuard(folder);
        recorder = new Recorder(journal, store, new Settings.Incidents(Duration.ofDays(2), 3000, null), clock, metrics);
        recorder.flush();
    }

    @AfterEach
    void close() {
        store.close();
    }

    private static Finding finding(String user) {
        return new Finding(
                new Caller(user, InetAddress.getLoopbackAddress()),
                TableName.parse("risk.big"),
                "default",
                Verdict.REFUSED,
                Cause.OVER_LIMIT,
                "get_partitions",
                Unit.PARTITIONS,
                "all",
                Count.atLeast(11),
                10,
                List.of("desk", "day"),
                "too many");
    }

    private String report(String user) {
        return incidents.report(finding(user), Incidents.Link.SAME_CALL);
    }

    private List<Incident> stored() throws StoreException {
        recorder.flush();
        return store.read(handle -> IncidentTable.list(handle, IncidentQuery.ofTable("", Instant.EPOCH), 10_000));
    }

    @Test
    void retriesAreOneIncidentAndALaterQueryIsAnother() throws Exception {
        String first = report("etl");
        recorder.flush();
        clock.advance(Duration.ofSeconds(10));
        assertThat(report("etl")).isEqualTo(first);
        clock.advance(Duration.ofSeconds(20));
        report("etl");

        assertThat(stored()).map(Incident::calls).containsExactly(1L, 2L);
        assertThat(stored()).map(Incident::finding).containsOnly(finding("etl"));
        TallyTable.Totals totals = store.read(
                        handle -> TallyTable.byName(handle, Period.DAY, TallyTable.Dimension.USER, clock.instant()))
                .get("etl");
        assertThat(totals.of(Verdict.REFUSED)).isEqualTo(new TallyTable.Tally(3, 2, 0));
    }

    @Test
    void retentionIsBoundedInAgeAndInNumber() throws Exception {
        for (int i = 0; i < 3100; i++) {
            clock.advance(Duration.ofMillis(1));
            report("user" + i);
            if (i % 1000 == 0) {
                recorder.flush();
            }
        }
        recorder.flush();
        clock.advance(Duration.ofMinutes(2));
        assertThat(stored()).hasSize(3000).last().extracting(Incident::finding).isEqualTo(finding("user100"));

        clock.advance(Duration.ofDays(2));
        assertThat(stored()).isEmpty();
    }

    @Test
    void whileTheDatabaseIsLockedRecordsWaitAndThoseThatOverflowAreCounted() throws Exception {
        try (Handle other = Jdbi.open("jdbc:sqlite:" + folder.resolve("guard.db"))) {
            other.execute("BEGIN EXCLUSIVE");
            report("first");
            recorder.flush();
            assertThat(recorder.problem()).contains("locked");
            for (int i = 0; i < Journal.MAX_PENDING + 7; i++) {
                report("user" + i);
            }
            other.execute("ROLLBACK");
        }

        assertThat(stored()).hasSize(Journal.MAX_PENDING + 1);
        assertThat(metrics.counter(Metric.RECORDS_DROPPED, "store").getCount()).isEqualTo(7);
        assertThat(recorder.problem()).isEmpty();
    }

    @Test
    void onlyTheOwnerCanReadTheDatabase() throws Exception {
        assertThat(Files.getPosixFilePermissions(folder.resolve("guard.db")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aFormatFromALaterReleaseIsLeftAlone() throws Exception {
        store.write(handle -> handle.execute("INSERT INTO format_versions VALUES (999)"));

        try (StateStore older = StateStore.forGuard(folder)) {
            assertThatThrownBy(() -> older.read(handle -> 1)).hasMessageContaining("from a newer hms-guard");
        }
    }
}
