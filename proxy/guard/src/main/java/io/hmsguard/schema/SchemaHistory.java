package io.hmsguard.schema;

import com.codahale.metrics.Meter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.schema.SchemaEvolution.EarlierSchema;
import io.hmsguard.schema.SchemaVersion.Origin;
import io.hmsguard.store.ChangeCounter;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.hmsguard.wire.MemoryBudget;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each table's schema versions. Changes queue in memory and reads use a copy, so that no client waits for a
 * disk.
 */
final class SchemaHistory {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaHistory.class);
    private static final int MAX_PENDING = 2000;
    private static final Duration FIRST_WAIT = Duration.ofSeconds(3);

    /** A schema that a table was seen with. The user is empty unless the change passed through the guard. */
    record Observation(TableName table, long tableCreated, SchemaSource source, AvroSchema schema, String user) {}

    private sealed interface HistoryChange {}

    /** A cached schema may have been read well before it is observed, so both times are kept. */
    private record ObservedSchema(Observation observation, Instant readAt, Instant at, boolean cached)
            implements HistoryChange {}

    /** A history moves to another name, or is cleared if that name is null. */
    private record MovedTable(TableName from, @Nullable TableName to) implements HistoryChange {}

    private static final ChangeCounter CHANGES = new ChangeCounter("schemas");

    private final MemoryBudget.CacheShare memory = MemoryBudget.HEAP.addCache(12, Long.MAX_VALUE);
    private final BlockingQueue<HistoryChange> pending = new ArrayBlockingQueue<>(MAX_PENDING);

    /** These changes are stored, but not yet in the copy. The list's lock is never held while the store is used. */
    private final List<HistoryChange> uncopied = new ArrayList<>();

    private final StateStore store;
    private final Supplier<SchemaPolicy> policy;
    private final InstantSource clock;
    private final Meter dropped;
    private final CompletableFuture<Boolean> firstLoad =
            new CompletableFuture<Boolean>().completeOnTimeout(false, FIRST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    private volatile List<TableName> incompatible = List.of();
    private volatile HistoryCopy copy = HistoryCopy.NONE;

    /** The two fields above were read at this change count and under this policy. */
    private List<Object> readAsOf = List.of();

    SchemaHistory(StateStore store, Supplier<SchemaPolicy> policy, Metrics metrics, InstantSource clock) {
        this.store = store;
        this.policy = policy;
        this.clock = clock;
        this.dropped = metrics.counter(IncidentMetrics.RECORDS_DROPPED, "store");
    }

    /** Returns false if the queue is full. */
    boolean observe(Observation seen) {
        Instant now = clock.instant();
        return enqueue(new ObservedSchema(seen, now, now, false));
    }

    /** Queues a schema that the cache read at an earlier time. */
    boolean observe(Observation seen, Instant readAt) {
        return enqueue(new ObservedSchema(seen, readAt, clock.instant(), true));
    }

    /** Returns the tables whose newest version is incompatible. */
    List<TableName> incompatible() {
        return incompatible;
    }

    /** Returns whether the table's newest version is known to be that schema. */
    boolean endsWith(TableName table, AvroSchema schema) {
        try {
            List<SchemaVersion> versions = of(table, false);
            return !versions.isEmpty()
                    && versions.get(versions.size() - 1).json().equals(schema.json());
        } catch (IOException notAtHand) {
            return false;
        }
    }

    /** Returns the last version that was recorded from one of these URLs. It reads the store, and so may block. */
    Optional<SchemaVersion> lastFrom(List<String> sources) {
        try {
            return store.read(handle -> VersionTable.lastFrom(handle, sources));
        } catch (StoreException e) {
            return Optional.empty(); // The next failed read of the file asks again.
        }
    }

    void clear(TableName table) {
        enqueue(new MovedTable(table, null));
    }

    void rename(TableName from, TableName to) {
        enqueue(new MovedTable(from, to));
    }

    private boolean enqueue(HistoryChange change) {
        boolean queued = pending.offer(change);
        if (!queued) {
            dropped.mark();
        }
        return queued;
    }

    /** Returns the versions oldest first, queued ones included. If they are needed, it waits for the first load. */
    List<SchemaVersion> of(TableName table, boolean needed) throws IOException {
        if (needed) {
            firstLoad.join();
        }
        HistoryCopy stored;
        List<HistoryChange> since;
        synchronized (uncopied) {
            stored = copy;
            since = Stream.concat(uncopied.stream(), pending.stream()).toList();
        }
        // The queue is read backwards, since a table's changes from before a rename are under its old name.
        Deque<ObservedSchema> observations = new ArrayDeque<>();
        TableName name = table;
        for (HistoryChange change : Lists.reverse(since)) {
            if (change instanceof ObservedSchema seen && seen.observation.table.equals(name)) {
                observations.addFirst(seen);
            } else if (change instanceof MovedTable moved && name.equals(moved.from)) {
                return after(List.of(), observations);
            } else if (change instanceof MovedTable moved && name.equals(moved.to)) {
                name = moved.from;
            }
        }
        return after(stored.of(name), observations);
    }

    private List<SchemaVersion> after(List<SchemaVersion> stored, Iterable<ObservedSchema> observations) {
        List<SchemaVersion> history = stored;
        for (ObservedSchema seen : observations) {
            if (!isOfAPredecessor(seen, history)) {
                history = new ArrayList<>(belongsTo(seen, history) ? history : List.of());
                versionAfter(history, seen).ifPresent(history::add);
            }
        }
        return history;
    }

    /** Stores the queued changes. One that fails stays queued for the next call. */
    synchronized void flush() throws StoreException {
        try {
            readBack(); // This comes first too, so that a store that takes no writes is still read.
        } finally {
            firstLoad.complete(true);
        }
        while (!pending.isEmpty()) {
            HistoryChange change = pending.element();
            store.update(handle -> apply(handle, change)).ifPresent(SchemaHistory::logWarnings);
            synchronized (uncopied) {
                uncopied.add(pending.remove());
            }
        }
        if (!uncopied.isEmpty()) {
            readBack();
        }
    }

    private void readBack() throws StoreException {
        SchemaPolicy current = policy.get();
        if (!store.isShared() && uncopied.isEmpty() && readAsOf.contains(current)) {
            return;
        }
        List<Object> now = List.of(store.read(CHANGES::read), current);
        if (!now.equals(readAsOf)) {
            incompatible = store.read(VersionTable::incompatible);
            Set<TableName> replaced = uncopied.stream()
                    .flatMap(change -> change instanceof MovedTable moved
                            ? Stream.concat(Stream.of(moved.from), Stream.ofNullable(moved.to))
                            : Stream.empty())
                    .collect(Collectors.toSet());
            HistoryCopy fresh = store.read(handle -> copy.refreshed(handle, current, replaced, memory));
            synchronized (uncopied) {
                copy = fresh;
                uncopied.clear();
            }
            readAsOf = now;
        }
    }

    private Optional<SchemaVersion> apply(Handle handle, HistoryChange change) {
        CHANGES.advance(handle);
        if (change instanceof ObservedSchema seen) {
            return record(handle, seen);
        } else if (change instanceof MovedTable moved && moved.to != null) {
            VersionTable.rename(handle, moved.from, moved.to);
        } else if (change instanceof MovedTable dropped) {
            VersionTable.clear(handle, dropped.from);
        }
        return Optional.empty();
    }

    private Optional<SchemaVersion> record(Handle handle, ObservedSchema seen) {
        TableName table = seen.observation.table;
        List<SchemaVersion> history = VersionTable.historyOf(handle, table);
        if (isOfAPredecessor(seen, history)) {
            return Optional.empty();
        } else if (!belongsTo(seen, history)) {
            VersionTable.clear(handle, table);
            history = List.of();
        }
        VersionTable.setCreated(handle, table, seen.observation.tableCreated);
        Optional<SchemaVersion> version = versionAfter(history, seen);
        version.ifPresent(next -> VersionTable.add(handle, next));
        return version;
    }

    /** Returns whether the observation is of an earlier table of that name, which was replaced through another guard. */
    private boolean isOfAPredecessor(ObservedSchema seen, List<SchemaVersion> history) {
        return store.isShared()
                && seen.observation.tableCreated != 0
                && history.stream()
                        .anyMatch(version -> version.tableCreated() > seen.observation.tableCreated
                                && (seen.cached || seen.at.isBefore(version.seenAt())));
    }

    private static boolean belongsTo(ObservedSchema seen, List<SchemaVersion> history) {
        return history.stream().allMatch(version -> version.isOfTableCreatedAt(seen.observation.tableCreated));
    }

    /** Returns empty if the history has the version already. */
    private Optional<SchemaVersion> versionAfter(List<SchemaVersion> history, ObservedSchema observed) {
        Observation seen = observed.observation;
        SchemaVersion last = history.isEmpty() ? null : history.get(history.size() - 1);
        String source = seen.source.describe();
        boolean sameSource = last != null && last.source().equals(source);
        if (last != null && sameSource && last.schema().equals(Optional.of(seen.schema))) {
            return Optional.empty();
        }
        // One guard's cache or queue can be behind another's, and must not look like a step back.
        if (store.isShared()
                && last != null
                && (sameSource ? observed.readAt : observed.at).isBefore(last.seenAt())
                && history.stream().anyMatch(version -> version.schema().equals(Optional.of(seen.schema)))) {
            return Optional.empty();
        }
        Origin origin = last == null
                ? Origin.FIRST_SEEN
                : sameSource && seen.source instanceof SchemaSource.Url ? Origin.OVERWRITTEN : Origin.CHANGED;
        Compatibility demanded = policy.get().compatibilityOf(seen.table);
        // Whatever the policy, an overwrite that cannot read the table's files is worth an alert.
        Compatibility checkedBy = origin == Origin.OVERWRITTEN
                ? demanded.orElse(Compatibility.BACKWARD)
                : seen.user.isEmpty() ? demanded : Compatibility.NONE;
        String problem =
                String.join(" ", Iterables.limit(problems(seen.schema, SchemaVersion.baseline(history), checkedBy), 3));
        return Optional.of(new SchemaVersion(
                seen.table,
                last == null ? 1 : last.number() + 1,
                seen.tableCreated,
                observed.at,
                origin,
                source,
                origin == Origin.OVERWRITTEN ? "" : seen.user,
                problem,
                seen.schema.json()));
    }

    /** Returns the reasons for which the gate would have refused the schema. */
    private static List<String> problems(AvroSchema schema, List<EarlierSchema> earlier, Compatibility demanded) {
        try {
            if (demanded != Compatibility.NONE && !earlier.isEmpty()) {
                schema.checkAfter(earlier);
            }
            return SchemaEvolution.problems(schema, earlier, demanded);
        } catch (InvalidSchemaException e) {
            return List.of("The schema " + e.problem() + ".");
        }
    }

    private static void logWarnings(SchemaVersion version) {
        if (version.origin() == Origin.OVERWRITTEN) {
            LOG.warn(
                    "The schema of {} was overwritten in place at {}; \"hms-guard schema publish\" is the safe way",
                    version.table(),
                    version.source());
        }
        if (!version.problem().isEmpty()) {
            LOG.warn(
                    "Version {} of the schema of {} is incompatible: {}",
                    version.number(),
                    version.table(),
                    version.problem());
        }
    }
}
