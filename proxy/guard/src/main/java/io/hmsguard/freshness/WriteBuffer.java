package io.hmsguard.freshness;

import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdbi.v3.core.Handle;

/** Carries the effects of clients' writes to the {@link RefreshQueue}, so that no client waits for the store. */
final class WriteBuffer {
    /** Past this many, an effect covers its whole table. Past twice as many, every table is refreshed. */
    private static final int MAX_PENDING = 20_000;

    private record BufferedWrite(Effect effect, boolean outcomeUnknown) {}

    private record BufferedCommit(long transaction, boolean outcomeUnknown) {}

    private final Store store;
    private final RefreshQueue queue;
    private final Metrics metrics;
    private final InstantSource clock;

    // Each value is the time at which the call was sent.
    private final Map<BufferedWrite, Instant> writes = new ConcurrentHashMap<>();
    private final Map<TableName, Instant> writtenTables = new ConcurrentHashMap<>();
    private final Map<OpenTransactions.TableWrite, Instant> begun = new ConcurrentHashMap<>();
    private final Map<BufferedCommit, Instant> commits = new ConcurrentHashMap<>();

    private final AtomicInteger callsUnderWay = new AtomicInteger();
    private final AtomicBoolean overflowed = new AtomicBoolean();

    WriteBuffer(Store store, RefreshQueue queue, Metrics metrics, InstantSource clock) {
        this.store = store;
        this.queue = queue;
        this.metrics = metrics;
        this.clock = clock;
    }

    void callSent() {
        callsUnderWay.incrementAndGet();
    }

    /** Must be called after all effects of the call have been added. */
    void callEnded() {
        callsUnderWay.decrementAndGet();
    }

    boolean hasCallsUnderWay() {
        return callsUnderWay.get() > 0;
    }

    void add(Effect effect, boolean outcomeUnknown, Instant sentAt) {
        keep(
                writes,
                new BufferedWrite(writes.size() < MAX_PENDING ? effect : effect.widened(), outcomeUnknown),
                sentAt);
    }

    void addBegun(OpenTransactions.TableWrite write, Instant sentAt) {
        if (ImpalaStatement.canName(write.table())) {
            keep(begun, write, sentAt);
        }
    }

    void addCommit(long transaction, boolean outcomeUnknown, Instant sentAt) {
        keep(commits, new BufferedCommit(transaction, outcomeUnknown), sentAt);
    }

    /** Tells the watcher, which is another guard, to read the table again. */
    void addWritten(TableName table, Instant writtenAt) {
        if (writtenTables.size() < MAX_PENDING && ImpalaStatement.canName(table)) {
            writtenTables.putIfAbsent(table, writtenAt);
        }
    }

    private <K> void keep(Map<K, Instant> waiting, K key, Instant time) {
        if (waiting.size() < 2 * MAX_PENDING) {
            waiting.putIfAbsent(key, time);
        } else {
            metrics.counter(IncidentMetrics.RECORDS_DROPPED, "store").mark();
            overflowed.set(true);
        }
    }

    synchronized void flush() throws StoreException {
        // Commits are taken first, so that the tables of each are taken with it at the latest.
        Map<BufferedCommit, Instant> takenCommits = take(commits);
        Map<OpenTransactions.TableWrite, Instant> takenBegun = take(begun);
        Map<TableName, Instant> takenTables = take(writtenTables);
        Map<BufferedWrite, Instant> takenWrites = take(writes);
        boolean lost = overflowed.getAndSet(false);
        try {
            if (lost
                    || !takenBegun.isEmpty()
                    || !takenTables.isEmpty()
                    || !takenWrites.isEmpty()
                    || anyWrote(takenCommits)) {
                store.write(handle -> {
                    Instant now = clock.instant();
                    OpenTransactions.add(handle, takenBegun.keySet(), now);
                    takenCommits.forEach((commit, time) -> store(handle, commit, time));
                    takenTables.forEach((table, time) -> WrittenTables.add(handle, table, time));
                    takenWrites.forEach((write, time) -> store(handle, write, time));
                    if (lost) {
                        CrashRecovery.schedule(handle, now);
                    }
                });
            }
        } catch (Throwable e) {
            commits.putAll(takenCommits);
            begun.putAll(takenBegun);
            writtenTables.putAll(takenTables);
            writes.putAll(takenWrites);
            overflowed.compareAndSet(false, lost);
            throw e;
        }
    }

    /**
     * Removes the entries before they are stored, since a repeat of a write may follow the refresh and must be kept.
     */
    private static <K> Map<K, Instant> take(Map<K, Instant> waiting) {
        Map<K, Instant> taken = new HashMap<>(waiting);
        taken.keySet().forEach(waiting::remove);
        return taken;
    }

    /** Hive commits a transaction for every query, and a change to the store would make all guards' writers wait. */
    private boolean anyWrote(Map<BufferedCommit, Instant> taken) throws StoreException {
        return !taken.isEmpty()
                && store.read(handle -> taken.keySet().stream()
                        .anyMatch(commit -> !OpenTransactions.tablesOf(handle, commit.transaction)
                                .isEmpty()));
    }

    private void store(Handle handle, BufferedCommit commit, Instant sentAt) {
        for (TableName table : OpenTransactions.tablesOf(handle, commit.transaction)) {
            store(handle, new BufferedWrite(Effect.on(table, Effect.Kind.TABLE), commit.outcomeUnknown), sentAt);
            OpenTransactions.remove(handle, commit.transaction, table);
        }
    }

    private void store(Handle handle, BufferedWrite write, Instant sentAt) {
        queue.add(handle, write.effect, RefreshCause.WRITE, sentAt);
        if (write.outcomeUnknown) {
            queue.addRepeats(handle, write.effect);
        }
    }
}
