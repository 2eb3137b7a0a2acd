package io.hmsguard.benchmarks;

import com.google.common.base.Ticker;
import com.google.common.net.InetAddresses;
import io.hmsguard.config.Caller;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentRecorder;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.RecordBuffer;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;

/** Fills a state folder, through the guard's own recorder, with incidents spread evenly over the last 29 days. */
final class IncidentHistory {
    private static final Duration SPAN = Duration.ofDays(29);
    private static final int BATCH = 2000;

    private IncidentHistory() {}

    static void write(Path stateDir, int count) throws IOException {
        Instant end = InstantSource.system().instant();
        AtomicReference<Instant> time = new AtomicReference<>(end);
        Metrics metrics = new Metrics();
        RecordBuffer journal = new RecordBuffer(metrics);
        IncidentTracker incidents = new IncidentTracker(journal, incident -> {}, time::get, Ticker.systemTicker());
        SplittableRandom random = new SplittableRandom(1);
        try (StateStore store = StateStore.forGuard(stateDir)) {
            IncidentRecorder recorder = new IncidentRecorder(
                    journal, store, new Settings.Incidents(Duration.ofDays(30), count, null), () -> end, metrics);
            for (int left = count - 1; left >= 0; left--) {
                time.set(end.minusMillis(SPAN.toMillis() * left / count));
                incidents.report(finding(random), IncidentTracker.RetryHint.NEW_QUERY);
                if (left % BATCH == 0) {
                    recorder.flush();
                }
            }
            if (!recorder.problem().isEmpty()) {
                throw new IOException(recorder.problem());
            }
        }
    }

    /** 50 tables, 200 users and 5 rules. */
    private static IncidentDetails finding(SplittableRandom random) {
        Caller caller =
                new Caller("user" + random.nextInt(200), InetAddresses.forString("192.0.2." + random.nextInt(250)));
        return new IncidentDetails(
                caller,
                TableName.parse("risk.t" + random.nextInt(50)),
                "rule" + random.nextInt(5),
                random.nextInt(4) == 0 ? Verdict.WOULD_REFUSE : Verdict.REFUSED,
                Cause.OVER_LIMIT,
                "get_partitions_by_filter",
                ListingUnit.PARTITIONS,
                "day > \"2020-01-01\"",
                Count.exactly(10_001 + random.nextInt(190_000)),
                10_000,
                List.of("desk", "day"),
                "it reads more than 10,000 partitions, the default limit.");
    }
}
