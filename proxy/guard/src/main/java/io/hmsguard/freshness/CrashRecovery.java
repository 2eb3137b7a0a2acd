package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes up for writes that a guard passed on but never stored. Nobody knows which they were, so the watcher refreshes
 * every watched table at once, and again later for writes that the metastore was still running.
 */
final class CrashRecovery {
    /** A guard of a fleet that has not renewed its {@link UnstoredWritesMarker} for this long is taken for dead. */
    static final Duration LONGEST_SILENCE = Duration.ofSeconds(15);

    private static final Logger LOG = LoggerFactory.getLogger(CrashRecovery.class);

    /** These rows hold the times at which every table must be refreshed. */
    private static final Checkpoints ROUNDS = new Checkpoints("refresh-all");

    /** A guard's marker value, and when this guard first saw it. The guards' clocks need not agree. */
    private record Renewal(long position, long seenAt) {}

    private final Supplier<FreshnessPolicy> policies;
    private final Store store;
    private final RefreshQueue queue;
    private final InstantSource clock;
    private final Ticker ticker;
    private final String ownRun;
    private final boolean inFleet;
    private final Map<String, Renewal> renewals = new HashMap<>();

    CrashRecovery(
            Supplier<FreshnessPolicy> policies,
            Store store,
            RefreshQueue queue,
            InstantSource clock,
            Ticker ticker,
            String ownRun,
            boolean inFleet) {
        this.policies = policies;
        this.store = store;
        this.queue = queue;
        this.clock = clock;
        this.ticker = ticker;
        this.ownRun = ownRun;
        this.inFleet = inFleet;
    }

    /** Schedules rounds of refreshes, which replace any that are still to come. */
    static void schedule(Handle handle, Instant first) {
        ROUNDS.set(handle, "first", first.toEpochMilli());
        RefreshQueue.REPEATS.forEach(
                delay -> ROUNDS.set(handle, delay.toString(), first.plus(delay).toEpochMilli()));
    }

    /** Must not be called before the watched tables have been listed. */
    void tick() throws StoreException {
        if (queue.used()) {
            findDeadGuards();
            refreshAllIfDue();
        }
    }

    private void findDeadGuards() throws StoreException {
        long now = ticker.read();
        Map<String, Long> runs = store.read(UnstoredWritesMarker.ROWS::read);
        renewals.keySet().retainAll(runs.keySet());
        runs.forEach((run, position) -> renewals.merge(
                run, new Renewal(position, now), (before, seen) -> before.position == seen.position ? before : seen));
        List<String> dead = renewals.entrySet().stream()
                .filter(run -> !run.getKey().equals(ownRun))
                .filter(run -> !inFleet || now - run.getValue().seenAt >= LONGEST_SILENCE.toNanos())
                .map(Map.Entry::getKey)
                .toList();
        if (!dead.isEmpty()) {
            store.write(handle -> {
                dead.forEach(run -> UnstoredWritesMarker.ROWS.remove(handle, run));
                schedule(handle, clock.instant());
            });
        }
    }

    private void refreshAllIfDue() throws StoreException {
        Instant now = clock.instant();
        if (store.read(ROUNDS::read).values().stream().anyMatch(due -> due <= now.toEpochMilli())) {
            FreshnessPolicy policy = policies.get();
            int count = store.update(handle -> {
                List<TableName> tables = WatchedTableRows.names(handle).stream()
                        .filter(table -> policy.ruleFor(table).isPresent())
                        .toList();
                queue.addWhole(handle, tables, now);
                ROUNDS.removeUpTo(handle, now.toEpochMilli());
                return tables.size();
            });
            LOG.warn(
                    "A guard may have stopped before it stored its last writes, so all watched tables are refreshed: {}",
                    count);
        }
    }
}
