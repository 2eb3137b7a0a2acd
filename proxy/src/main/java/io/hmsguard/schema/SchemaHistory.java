package io.hmsguard.schema;

import com.codahale.metrics.Meter;
import com.google.common.collect.Iterables;
import io.hmsguard.config.Compatibility;
import io.hmsguard.config.SchemaPolicy;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.schema.SchemaVersion.Origin;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps each table's versions. Changes queue in memory, in order, so that no reader of a table waits for a disk. */
final class SchemaHistory {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaHistory.class);
    private static final int MAX_PENDING = 2000;

    /** That a table has a schema. The user is empty unless this is a change that passed through the guard. */
    record Observation(TableName table, long tableCreated, SchemaSource source, AvroSchema schema, String user) {}

    private final BlockingQueue<Function<Handle, Optional<SchemaVersion>>> pending =
            new ArrayBlockingQueue<>(MAX_PENDING);
    private final StateStore store;
    private final Supplier<SchemaPolicy> policy;
    private final InstantSource clock;
    private final Meter dropped;
    private volatile List<TableName> incompatible = List.of();
    private boolean counted;

    SchemaHistory(StateStore store, Supplier<SchemaPolicy> policy, Metrics metrics, InstantSource clock) {
        this.store = store;
        this.policy = policy;
        this.clock = clock;
        this.dropped = metrics.counter(Metric.RECORDS_DROPPED, "store");
    }

    /** Returns false if there is no room for it. */
    boolean observe(Observation seen) {
        Instant now = clock.instant();
        return enqueue(handle -> record(handle, seen, now));
    }

    /** The tables whose newest version has a problem. */
    List<TableName> incompatible() {
        return incompatible;
    }

    void clear(TableName table) {
        enqueueEdit(handle -> VersionTable.clear(handle, table));
    }

    void rename(TableName from, TableName to) {
        enqueueEdit(handle -> VersionTable.rename(handle, from, to));
    }

    private void enqueueEdit(Consumer<Handle> edit) {
        enqueue(handle -> {
            edit.accept(handle);
            return Optional.empty();
        });
    }

    private boolean enqueue(Function<Handle, Optional<SchemaVersion>> change) {
        boolean queued = pending.offer(change);
        if (!queued) {
            dropped.mark();
        }
        return queued;
    }

    /** Oldest first, with everything that has been observed so far. */
    List<SchemaVersion> of(TableName table) throws StoreException {
        flush();
        return store.read(handle -> VersionTable.historyOf(handle, table));
    }

    /** What fails stays queued, for the next call. */
    synchronized void flush() throws StoreException {
        while (!pending.isEmpty()) {
            store.update(pending.element()).ifPresent(SchemaHistory::announce);
            pending.remove();
            counted = false;
        }
        if (!counted) {
            incompatible = store.read(VersionTable::incompatible);
            counted = true;
        }
    }

    private Optional<SchemaVersion> record(Handle handle, Observation seen, Instant now) {
        List<SchemaVersion> history = VersionTable.historyOf(handle, seen.table);
        if (!history.stream().allMatch(version -> version.isOfTableCreatedAt(seen.tableCreated))) {
            VersionTable.clear(handle, seen.table);
            history = List.of();
        }
        VersionTable.setCreated(handle, seen.table, seen.tableCreated);
        SchemaVersion last = history.isEmpty() ? null : history.get(history.size() - 1);
        String source = seen.source.describe();
        boolean sameSource = last != null && last.source().equals(source);
        if (last != null && sameSource && last.schema().equals(Optional.of(seen.schema))) {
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
        String problem = String.join(
                " ", Iterables.limit(Evolution.problems(seen.schema, SchemaVersion.baseline(history), judgedBy), 3));
        SchemaVersion version = new SchemaVersion(
                seen.table,
                last == null ? 1 : last.number() + 1,
                seen.tableCreated,
                now,
                origin,
                source,
                origin == Origin.OVERWRITTEN ? "" : seen.user,
                problem,
                seen.schema.json());
        VersionTable.add(handle, version);
        return Optional.of(version);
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
