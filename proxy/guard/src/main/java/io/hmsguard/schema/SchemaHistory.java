package io.hmsguard.schema;

import com.codahale.metrics.Meter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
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

/** Keeps each table's versions. Changes queue in memory, in order, and are read from a copy, so that no client waits for a disk. */
final class SchemaHistory {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaHistory.class);
    private static final int MAX_PENDING = 2000;
    private static final Duration FIRST_WAIT = Duration.ofSeconds(3);

    /** That a table has a schema. The user is empty unless this is a change that passed through the guard. */
    record Observation(TableName table, long tableCreated, SchemaSource source, AvroSchema schema, String user) {}

    private sealed interface HistoryChange {}

    /** A file's schema was read at one time, and may be noted at a later one. */
    private record ObservedSchema(Observation what, Instant readAt, Instant at, boolean cached)
            implements HistoryChange {}

    /** A history goes to another name, or with none is cleared. */
    private record MovedTable(TableName from, @Nullable TableName to) implements HistoryChange {}

    private static final ChangeCounter CHANGES = new ChangeCounter("schemas");

    private final MemoryBudget.CacheShare memory = MemoryBudget.HEAP.addCache(12, Long.MAX_VALUE);
    private final BlockingQueue<HistoryChange> pending = new ArrayBlockingQueue<>(MAX_PENDING);

    /** Stored, but not in the copy yet. Its lock is never held while the store is used. */
    private final List<HistoryChange> uncopied = new ArrayList<>();

    private final StateStore store;
    private final Supplier<SchemaPolicy> policy;
    private final InstantSource clock;
    private final Meter dropped;
    private final CompletableFuture<Boolean> firstLoad =
            new CompletableFuture<Boolean>().completeOnTimeout(false, FIRST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    private volatile List<TableName> incompatible = List.of();
    private volatile HistoryCopy copy = HistoryCopy.NONE;

    /** The count of changes and the policy by which those two were read. */
    private List<Object> readAsOf = List.of();

    SchemaHistory(StateStore store, Supplier<SchemaPolicy> policy, Metrics metrics, InstantSource clock) {
        this.store = store;
        this.policy = policy;
        this.clock = clock;
        this.dropped = metrics.counter(IncidentMetrics.RECORDS_DROPPED, "store");
    }

    /** Returns false if there is no room for it. */
    boolean observe(Observation seen) {
        Instant now = clock.instant();
        return enqueue(new ObservedSchema(seen, now, now, false));
    }

    /** The same, for a schema from the cache. */
    boolean observe(Observation seen, Instant readAt) {
        return enqueue(new ObservedSchema(seen, readAt, clock.instant(), true));
    }

    /** The tables whose newest version has a problem. */
    List<TableName> incompatible() {
        return incompatible;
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

    /** Oldest first, with everything that has been observed so far. A caller that needs them waits out a start. */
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
        // Backwards, since what was seen of the table before a rename is queued under its old name.
        Deque<ObservedSchema> sightings = new ArrayDeque<>();
        TableName name = table;
        for (HistoryChange change : Lists.reverse(since)) {
            if (change instanceof ObservedSchema seen && seen.what.table.equals(name)) {
                sightings.addFirst(seen);
            } else if (change instanceof MovedTable moved && name.equals(moved.from)) {
                return after(List.of(), sightings);
            } else if (change instanceof MovedTable moved && name.equals(moved.to)) {
                name = moved.from;
            }
        }
        return after(stored.of(name), sightings);
    }

    private List<SchemaVersion> after(List<SchemaVersion> stored, Iterable<ObservedSchema> sightings) {
        List<SchemaVersion> history = stored;
        for (ObservedSchema seen : sightings) {
            if (!isOfAPredecessor(seen, history)) {
                history = new ArrayList<>(belongsTo(seen, history) ? history : List.of());
                versionAfter(history, seen).ifPresent(history::add);
            }
        }
        return history;
    }

    /** What fails stays queued, for the next call. */
    synchronized void flush() throws StoreException {
        try {
            readBack(); // first too, so that a store that takes no writes is still read
        } finally {
            firstLoad.complete(true);
        }
        while (!pending.isEmpty()) {
            HistoryChange change = pending.element();
            store.update(handle -> apply(handle, change)).ifPresent(SchemaHistory::announce);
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
        TableName table = seen.what.table;
        List<SchemaVersion> history = VersionTable.historyOf(handle, table);
        if (isOfAPredecessor(seen, history)) {
            return Optional.empty();
        } else if (!belongsTo(seen, history)) {
            VersionTable.clear(handle, table);
            history = List.of();
        }
        VersionTable.setCreated(handle, table, seen.what.tableCreated);
        Optional<SchemaVersion> version = versionAfter(history, seen);
        version.ifPresent(next -> VersionTable.add(handle, next));
        return version;
    }

    /** Whether this guard remembers an earlier table of that name, which was replaced through another guard. */
    private boolean isOfAPredecessor(ObservedSchema seen, List<SchemaVersion> history) {
        return store.isShared()
                && seen.what.tableCreated != 0
                && history.stream()
                        .anyMatch(version -> version.tableCreated() > seen.what.tableCreated
                                && (seen.cached || seen.at.isBefore(version.seenAt())));
    }

    private static boolean belongsTo(ObservedSchema seen, List<SchemaVersion> history) {
        return history.stream().allMatch(version -> version.isOfTableCreatedAt(seen.what.tableCreated));
    }

    /** Empty if the history has it already. */
    private Optional<SchemaVersion> versionAfter(List<SchemaVersion> history, ObservedSchema sighting) {
        Observation seen = sighting.what;
        SchemaVersion last = history.isEmpty() ? null : history.get(history.size() - 1);
        String source = seen.source.describe();
        boolean sameSource = last != null && last.source().equals(source);
        if (last != null && sameSource && last.schema().equals(Optional.of(seen.schema))) {
            return Optional.empty();
        }
        // One guard's cache or queue can be behind another's, and must not look like a step back.
        if (store.isShared()
                && last != null
                && (sameSource ? sighting.readAt : sighting.at).isBefore(last.seenAt())
                && history.stream().anyMatch(version -> version.schema().equals(Optional.of(seen.schema)))) {
            return Optional.empty();
        }
        Origin origin = last == null
                ? Origin.FIRST_SEEN
                : sameSource && seen.source instanceof SchemaSource.Url ? Origin.OVERWRITTEN : Origin.CHANGED;
        Compatibility demanded = policy.get().compatibilityOf(seen.table);
        // Whatever the policy, an overwrite that cannot read the table's files is worth an alert.
        Compatibility judgedBy = origin == Origin.OVERWRITTEN
                ? demanded.orElse(Compatibility.BACKWARD)
                : seen.user.isEmpty() ? demanded : Compatibility.NONE;
        String problem =
                String.join(" ", Iterables.limit(problems(seen.schema, SchemaVersion.baseline(history), judgedBy), 3));
        return Optional.of(new SchemaVersion(
                seen.table,
                last == null ? 1 : last.number() + 1,
                seen.tableCreated,
                sighting.at,
                origin,
                source,
                origin == Origin.OVERWRITTEN ? "" : seen.user,
                problem,
                seen.schema.json()));
    }

    /** What the gate would have refused it for. */
    private static List<String> problems(
            AvroSchema schema, List<SchemaEvolution.EarlierSchema> earlier, Compatibility demanded) {
        try {
            if (demanded != Compatibility.NONE && !earlier.isEmpty()) {
                schema.checkAfter(earlier);
            }
            return SchemaEvolution.problems(schema, earlier, demanded);
        } catch (InvalidSchemaException e) {
            return List.of("The schema " + e.problem() + ".");
        }
    }

    private static void announce(SchemaVersion version) {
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
