package io.hmsguard.incident;

import io.hmsguard.metrics.Metrics;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes buffered records to the state store, and prunes old ones. A batch that fails is tried again. */
public final class IncidentRecorder {
    private static final Logger LOG = LoggerFactory.getLogger(IncidentRecorder.class);
    private static final Duration PRUNE_INTERVAL = Duration.ofMinutes(1);

    private final RecordBuffer buffer;
    private final StateStore store;
    private final Settings.Incidents bounds;
    private final InstantSource clock;
    private final LastStoredBatch lastStored = new LastStoredBatch();
    private RecordBatch unwritten = RecordBatch.empty();
    private Instant nextPrune = Instant.MIN;
    private volatile String problem = "";

    public IncidentRecorder(
            RecordBuffer buffer, StateStore store, Settings.Incidents bounds, InstantSource clock, Metrics metrics) {
        this.buffer = buffer;
        this.store = store;
        this.bounds = bounds;
        this.clock = clock;
        metrics.gauge(IncidentMetrics.STORE_UP, () -> problem.isEmpty() ? 1 : 0);
    }

    /** Returns why the last write failed, or an empty string if it succeeded. */
    public String problem() {
        return problem;
    }

    public synchronized void flush() {
        try {
            store.check();
            // Pruning comes first, since on a full disk it is what makes room.
            prune();
            write();
            unwritten = buffer.take();
            lastStored.beginBatch(clock.instant());
            write();
            if (!problem.isEmpty()) {
                problem = "";
                LOG.info("The state store works again");
            }
        } catch (StoreException e) {
            if (problem.isEmpty()) {
                LOG.warn(
                        "Incidents are not being stored, but calls are served and guarded as before: {}",
                        e.getMessage());
            }
            problem = String.valueOf(e.getMessage());
        }
    }

    private void write() throws StoreException {
        if (unwritten.size() > 0) {
            store.write(handle -> {
                if (lastStored.markStored(handle)) {
                    IncidentTable.save(handle, unwritten.incidents().values());
                    TrafficTable.save(handle, unwritten.traffic());
                    TotalsTable.save(handle, unwritten);
                }
            });
            unwritten = RecordBatch.empty();
        }
    }

    private void prune() {
        Instant now = clock.instant();
        if (now.isAfter(nextPrune)) {
            Instant oldest = now.minus(bounds.retention());
            prune("incidents", handle -> IncidentTable.prune(handle, oldest, bounds.maxCount()));
            prune("traffic", handle -> TrafficTable.prune(handle, now, oldest, bounds.maxCount()));
            prune("tallies", handle -> TotalsTable.prune(handle, now, oldest, bounds.maxCount()));
            prune("receipts", handle -> LastStoredBatch.prune(handle, oldest));
            nextPrune = now.plus(PRUNE_INTERVAL);
        }
    }

    /** Only logs a failure, so that recording and the pruning of other tables go on. */
    private void prune(String records, Consumer<Handle> deletion) {
        try {
            store.write(deletion);
        } catch (StoreException | RuntimeException e) {
            LOG.warn("Old {} could not be deleted, which is tried again in a minute: {}", records, e.getMessage());
        }
    }
}
