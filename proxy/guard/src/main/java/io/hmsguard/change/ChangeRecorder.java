package io.hmsguard.change;

import com.codahale.metrics.Meter;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.hmsguard.config.Caller;
import io.hmsguard.incident.AuditLog;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Holds changes in memory until they are stored, so that a client never waits for the store. A row is always written
 * whole, so writing it twice does no harm.
 */
final class ChangeRecorder {
    private static final int MAX_PENDING = 5000;
    private static final int MAX_OPEN_SUMS = 5000;
    private static final Duration PRUNE_INTERVAL = Duration.ofMinutes(1);

    /** Partition writes and Iceberg commits that agree in all of this share a row. */
    private record SumKey(
            Instant hour,
            Caller caller,
            String method,
            String table,
            String secondName,
            Change.ChangeOutcome outcome,
            int series) {}

    private final Store store;
    private final AuditLog auditLog;
    private final Settings.Incidents bounds;
    private final InstantSource clock;
    private final Meter dropped;
    private final String idSuffix = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    private final AtomicLong ids = new AtomicLong();
    private final Map<String, Change> pending = new LinkedHashMap<>();
    private final Cache<SumKey, Change> sums = Caffeine.newBuilder()
            .maximumSize(MAX_OPEN_SUMS)
            .executor(Runnable::run)
            .build();
    private final Lock flushing = new ReentrantLock();
    private Instant nextPrune = Instant.MIN;

    ChangeRecorder(Store store, AuditLog auditLog, Settings.Incidents bounds, Metrics metrics, InstantSource clock) {
        this.store = store;
        this.auditLog = auditLog;
        this.bounds = bounds;
        this.clock = clock;
        this.dropped = metrics.counter(IncidentMetrics.RECORDS_DROPPED, "store");
    }

    /** Ids sort by the order of their calls, which decides between changes of the same millisecond. */
    String newId() {
        return HexFormat.of().toHexDigits(ids.incrementAndGet(), 12) + idSuffix;
    }

    /** Notes a call that has no reply yet, so that it is on record even if the guard dies during it. */
    synchronized void begun(Change change) {
        if (hasRoomFor(change)) {
            pending.put(change.id(), change);
        }
    }

    /** A change in a series shares a row with others like it in the same series. */
    synchronized void ended(Change change, OptionalInt series) {
        auditLog.add("change", change.fields());
        Change row = change;
        if (series.isPresent()) {
            SumKey key = new SumKey(
                    change.last().truncatedTo(ChronoUnit.HOURS),
                    change.caller(),
                    change.method(),
                    change.table(),
                    change.secondName(),
                    change.outcome(),
                    series.getAsInt());
            Change earlier = sums.getIfPresent(key);
            row = earlier == null ? change : earlier.plus(change);
            sums.put(key, row);
        }
        if (hasRoomFor(row) || pending.containsKey(row.id())) {
            pending.put(row.id(), row);
        } else {
            dropped.mark();
        }
    }

    /** Half is kept for what has happened, which a client that is refused again and again must not crowd out. */
    private boolean hasRoomFor(Change change) {
        return pending.size() < (change.outcome() == Change.ChangeOutcome.PASSED ? MAX_PENDING : MAX_PENDING / 2);
    }

    private synchronized List<Change> unstored() {
        return List.copyOf(pending.values());
    }

    private synchronized void stored(List<Change> changes) {
        changes.forEach(change -> pending.remove(change.id(), change));
    }

    void flush() {
        flushing.lock();
        try {
            Instant now = clock.instant();
            if (now.isAfter(nextPrune)) {
                nextPrune = now.plus(PRUNE_INTERVAL);
                store.write(handle -> ChangeTable.prune(handle, now.minus(bounds.retention()), bounds.maxCount()));
            }
            List<Change> changes = unstored();
            if (!changes.isEmpty()) {
                store.write(handle -> ChangeTable.save(handle, changes));
                stored(changes);
            }
        } catch (StoreException e) {
            // The changes stay queued, and the recorder of incidents reports the store's state.
        } finally {
            flushing.unlock();
        }
    }
}
