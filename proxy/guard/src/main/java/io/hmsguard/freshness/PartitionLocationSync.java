package io.hmsguard.freshness;

import com.carrotsearch.hppc.LongHashSet;
import com.google.common.collect.Lists;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.freshness.PartitionTable.StoredPartition;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.PartitionLocation;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jdbi.v3.core.Handle;

/**
 * Keeps the stored locations of a table's partitions in line with the metastore. A partition is read when its name is
 * new, when it is written through a guard, when a file rolls into it, and in rotation for changes that go around.
 *
 * <p>"Not found" is never final. If a partition turns up for a folder that has had a roll, Impala is told then.
 */
record PartitionLocationSync(
        Store store,
        RefreshQueue queue,
        HadoopFileSystems hadoop,
        ThrottledLog log,
        InstantSource clock,
        WatchedTable table,
        FolderPaths paths,
        CatalogClient catalogClient) {
    /** Up to this, listing all names is cheap enough to do before each registration. */
    static final int SMALL_TABLE = 10_000;

    private static final int BATCH = 100;
    private static final int NEW_NAMES_AT_ONCE = 50_000;
    private static final int REREAD_BEFORE_REGISTERING = 300;

    /** So many partitions that are listed but cannot be read are the metastore's failure, and not their own. */
    private static final int MAX_UNREADABLE = 10;

    /** Returns false, and does nothing, if the table is large. */
    boolean updateIfSmall() throws IOException {
        return table.partitionCount <= SMALL_TABLE
                && !store.read(handle -> stored(handle).hasMoreThan(SMALL_TABLE))
                && update(
                        SMALL_TABLE + 1,
                        count -> count <= REREAD_BEFORE_REGISTERING ? SweepSample.ALL : SweepSample.NONE);
    }

    /**
     * Reads the partitions that are new, and a share of the others, chosen by their number. Returns whether all are
     * known now; if not, it is to be called again.
     */
    boolean update(LongFunction<SweepSample> reread) throws IOException {
        return update(MetastoreClient.NO_MAX, reread);
    }

    private boolean update(int max, LongFunction<SweepSample> reread) throws IOException {
        // Read before the names, so that a partition that is added meanwhile is not taken for a dropped one.
        LongHashSet unlisted = new LongHashSet();
        store.read(handle -> {
            stored(handle).all().forEach(row -> unlisted.add(PartitionTable.hash(row.values())));
            return unlisted;
        });
        SweepSample share = reread.apply(unlisted.size());
        List<String> unknown = new ArrayList<>();
        List<String> due = new ArrayList<>();
        long count = catalogClient.forEachPartitionName(table.name, max, name -> {
            long hash = PartitionTable.hash(PartitionNames.values(name));
            boolean known = unlisted.removeAll(hash) > 0;
            if (known ? share.includes(hash) : unknown.size() < NEW_NAMES_AT_ONCE) {
                (known ? due : unknown).add(name);
            }
        });
        table.partitionCount = count;
        if (count == max) {
            return false;
        }
        if (table.believesListing(count == 0 && !unlisted.isEmpty()) && !unlisted.isEmpty()) {
            forgetAll(unlisted);
        }
        read(unknown);
        read(due);
        boolean complete = unknown.size() < NEW_NAMES_AT_ONCE;
        if (complete && !table.located) {
            store.write(handle -> {
                if (table.isStoredIn(handle)) {
                    WatchedTableRows.setLocated(handle, table.name);
                }
            });
            table.located = true;
        }
        return complete;
    }

    private void forgetAll(LongHashSet hashes) throws IOException {
        List<StoredPartition> dropped = store.read(handle -> stored(handle)
                .all()
                .withStream(rows -> rows.filter(row -> hashes.contains(PartitionTable.hash(row.values())))
                        .toList()));
        if (!dropped.isEmpty()
                && catalogClient.partition(table.name, dropped.get(0).values()).isPresent()) {
            throw new InconsistentMetastoreException(
                    "the metastore leaves out a partition that it has from the list of names");
        }
        for (List<StoredPartition> batch : Lists.partition(dropped, BATCH)) {
            forget(batch);
        }
    }

    private void read(List<String> names) throws IOException {
        int unreadable = 0;
        for (List<String> batch : Lists.partition(names, BATCH)) {
            List<PartitionLocation> found = new ArrayList<>();
            try {
                found.addAll(catalogClient.partitions(table.name, batch));
            } catch (MetastoreError allOrNone) {
                // They are read one by one below, so that one that is corrupt hides no other.
            }
            if (found.size() < batch.size()) {
                found.clear();
                for (String name : batch) {
                    Optional<PartitionLocation> alone = readAlone(name);
                    alone.ifPresent(found::add);
                    if (alone.isEmpty() && ++unreadable > MAX_UNREADABLE) {
                        throw new InconsistentMetastoreException(
                                "the metastore lists partitions that it does not give, such as " + name);
                    }
                }
            }
            save(found, true);
        }
    }

    private Optional<PartitionLocation> readAlone(String name) throws IOException {
        try {
            return catalogClient.partition(table.name, PartitionNames.values(name));
        } catch (MetastoreError e) {
            log.warn("Cannot read the partition " + name + " of " + table.name + ": " + e.getMessage());
            return Optional.empty();
        }
    }

    /** Asks for one partition, and stores where it lies. Empty if the metastore says "not found". */
    Optional<StoredPartition> find(List<String> values) throws IOException {
        Optional<PartitionLocation> found = catalogClient.partition(table.name, values);
        save(found.stream().toList(), false);
        return found.map(this::rowOf);
    }

    /** For a partition that was written through a guard, which has seen to its refresh. */
    void reread(List<String> values) throws IOException {
        if (find(values).isEmpty()) {
            Optional<StoredPartition> known =
                    store.read(handle -> stored(handle).find(values));
            forget(known.stream().toList());
            table.schedule.ask();
        }
    }

    /** For one that the guard has registered itself. */
    void added(PartitionLocation partition) throws StoreException {
        save(List.of(partition), false);
    }

    private StoredPartition rowOf(PartitionLocation partition) {
        return new StoredPartition(
                partition.values(),
                Location.parse(partition.location())
                        .map(hadoop::qualify)
                        .flatMap(paths::pathOf)
                        .orElse(null));
    }

    private void save(List<PartitionLocation> partitions, boolean fromListing) throws StoreException {
        List<StoredPartition> rows = partitions.stream().map(this::rowOf).toList();
        List<StoredPartition> changed = store.read(handle -> rows.stream()
                .filter(row -> !stored(handle).find(row.values()).equals(Optional.of(row)))
                .toList());
        if (!changed.isEmpty()) {
            store.write(handle -> {
                if (table.isStoredIn(handle)) {
                    changed.forEach(row -> save(handle, row, fromListing));
                }
            });
            changed.stream().map(StoredPartition::folder).forEach(table::alsoWatch);
        }
    }

    private void save(Handle handle, StoredPartition row, boolean fromListing) {
        StoredPartition before = stored(handle).find(row.values()).orElse(null);
        if (row.equals(before)) {
            return;
        }
        stored(handle).save(row, paths.layout().canonical(row.values()), clock.millis());
        if (before != null) {
            release(handle, before);
        }
        String folder = row.folder();
        boolean newlyOutside = folder != null && FolderPaths.isOutside(folder) && table.located;
        if (folder != null && newlyOutside) {
            FolderNotices.add(handle, List.of(new FolderNotices.Notice(table.name, folder, "", 0)), clock.instant());
        }
        if ((fromListing && (before != null || newlyOutside)) || hasMissedRolls(handle, row)) {
            Effect.Kind kind = before == null ? Effect.Kind.FILES : Effect.Kind.PARTITION;
            queue.add(handle, Effect.on(table.name, kind, row.values()));
        }
    }

    /** Before all partitions have been read once, a roll is still matched to the one that its folder spells. */
    private boolean hasMissedRolls(Handle handle, StoredPartition row) {
        String folder = row.folder();
        return folder != null
                && (table.located || !paths.isUsualFor(row.values(), folder))
                && new FolderTable(handle, table.name)
                        .treeOf(folder).stream()
                                .anyMatch(it -> it.rolledAt() > 0 && it.pending() == FolderState.PendingChange.NOTHING);
    }

    void forget(List<StoredPartition> rows) throws StoreException {
        if (!rows.isEmpty()) {
            store.write(handle -> {
                for (StoredPartition row : rows) {
                    stored(handle).delete(row.values());
                    release(handle, row);
                }
            });
        }
    }

    /** A folder outside is watched only while a partition reads it. */
    private void release(Handle handle, StoredPartition former) {
        String folder = former.folder();
        if (folder != null && FolderPaths.isOutside(folder)) {
            FolderTable folders = new FolderTable(handle, table.name);
            folders.treeOf(folder).stream()
                    .map(FolderState::path)
                    .filter(path -> stored(handle).reading(path).isEmpty())
                    .forEach(folders::delete);
            table.schedule.ask();
        }
    }

    private PartitionTable stored(Handle handle) {
        return new PartitionTable(handle, table.name);
    }
}
