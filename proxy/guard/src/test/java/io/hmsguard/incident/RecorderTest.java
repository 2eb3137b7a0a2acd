package io.hmsguard.incident;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.ChangeCounter;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.ManualClock;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecorderTest {
    private final ManualClock clock = new ManualClock();
    private final Metrics metrics = new Metrics();
    private final RecordBuffer journal = new RecordBuffer(metrics);
    private final IncidentTracker incidents = new IncidentTracker(journal, incident -> {}, clock, clock);

    @TempDir
    Path folder;

    private Settings settings;
    private StateStore store;
    private IncidentRecorder recorder;

    @BeforeEach
    void open() throws Exception {
        settings = Databases.settingsIn(folder);
        store = StateStore.forGuard(settings);
        recorder = recorderOn(store);
        recorder.flush();
    }

    IncidentRecorder recorderOn(StateStore target) {
        return new IncidentRecorder(
                journal, target, new Settings.Incidents(Duration.ofDays(2), 3000, null), clock, new Metrics());
    }

    @AfterEach
    void close() {
        store.close();
    }

    private static IncidentDetails finding(String user) {
        return finding(user, "risk.big");
    }

    private static IncidentDetails finding(String user, String table) {
        return new IncidentDetails(
                new Caller(user, InetAddress.getLoopbackAddress()),
                TableName.parse(table),
                "default",
                Verdict.REFUSED,
                Cause.OVER_LIMIT,
                "get_partitions",
                ListingUnit.PARTITIONS,
                "all",
                Count.atLeast(11),
                10,
                List.of("desk", "day"),
                "too many");
    }

    String report(String user) {
        return incidents.report(finding(user), IncidentTracker.RetryHint.SAME_CALL);
    }

    private List<Incident> stored() throws StoreException {
        recorder.flush();
        return store.read(handle -> IncidentTable.list(handle, IncidentQuery.ofTable("", Instant.EPOCH), 10_000));
    }

    TotalsTable.Tally refusalsOf(String user, StateStore source) throws StoreException {
        return source.read(handle ->
                        TotalsTable.byName(handle, DashboardPeriod.DAY, TotalsTable.Dimension.USER, clock.instant()))
                .get(user)
                .of(Verdict.REFUSED);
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
        assertThat(stored()).map(Incident::details).containsOnly(finding("etl"));
        assertThat(refusalsOf("etl", store)).isEqualTo(new TotalsTable.Tally(3, 2, 0));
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
        assertThat(stored()).hasSize(3000).last().extracting(Incident::details).isEqualTo(finding("user100"));

        clock.advance(Duration.ofDays(2));
        assertThat(stored()).isEmpty();
    }

    @Test
    void oldReceiptsArePrunedAndOtherCountersAreNot() throws Exception {
        store.write(new ChangeCounter("other")::advance);
        report("etl");
        recorder.flush();
        assertThat(counters()).hasSize(2);

        clock.advance(Duration.ofDays(3));
        recorder.flush();

        assertThat(counters()).containsExactly("other");
    }

    private List<String> counters() throws StoreException {
        return store.read(handle ->
                handle.select("SELECT name FROM counters").mapTo(String.class).list());
    }

    @Test
    void whileTheDatabaseIsLockedRecordsWaitAndThoseThatOverflowAreCounted() throws Exception {
        try (AutoCloseable locked = Databases.lock(settings)) {
            report("first");
            recorder.flush();
            assertThat(recorder.problem()).contains("lock");
            for (int i = 0; i < RecordBuffer.MAX_PENDING + 7; i++) {
                report("user" + i);
            }
        }

        assertThat(stored()).hasSize(RecordBuffer.MAX_PENDING + 1);
        assertThat(metrics.counter(IncidentMetrics.RECORDS_DROPPED, "store").getCount())
                .isEqualTo(7);
        assertThat(recorder.problem()).isEmpty();
    }

    @Test
    void namesThatNoDatabaseWouldTakeHoldUpNoOtherRecord() throws Exception {
        String noise = new Random(1)
                .ints(20_000, 0x4e00, 0x9fff)
                .mapToObj(Character::toString)
                .collect(joining());
        IncidentDetails odd = finding("nul\0" + noise.substring(0, 250), "risk." + noise);
        incidents.report(odd, IncidentTracker.RetryHint.SAME_CALL);
        journal.add(
                new ObservedListing(odd.caller(), odd.table(), ListingUnit.PARTITIONS, true, Count.atLeast(1), false),
                clock.instant(),
                1,
                List.of("default"));
        report("etl");

        assertThat(stored()).hasSize(2);
        assertThat(recorder.problem()).isEmpty();
    }
}
