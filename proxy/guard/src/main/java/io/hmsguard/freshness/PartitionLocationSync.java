package io.hmsguard.freshness;

import com.carrotsearch.hppc.LongHashSet;
import com.google.common.collect.Iterators;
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
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jdbi.v3.core.Handle;

/**
 * Keeps the stored locations of a table's partitions in line with the metastore. A partition is read when its name is
 * new, when it is written through a guard, when a file rolls into it, and in rotation for changes that bypass the
 * guard. If a missing partition turns up for a folder that has had a roll, Impala is told then.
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
    /** Up to this many partitions, listing all names is cheap enough to do before each registration. */
    static final int SMALL_TABLE = 10_000;

    private static final int BATCH = 100;
    private static final int REREAD_BEFORE_REGISTERING = 300;

    /** More listed but unreadable partitions than this mean that the metastore itself is failing. */
    private static final int MAX_UNREADABLE = 10;

    /** Does nothing and returns false for a large table. A table of up to 300 partitions is reread whole. */
    boolean updateIfSmall() throws IOException {
        return table.partitionCount <= SMALL_TABLE
                && !store.read(handle -> stored(handle).hasMoreThan(SMALL_TABLE))
                && update(
                        SMALL_TABLE + 1,
                        count -> count <= REREAD_BEFORE_REGISTERING ? SweepSample.ALL : SweepSample.NONE);
    }

    /** Lists the names once, and reads the new partitions and a sample of the others, chosen by their count. */
    void update(LongFunction<SweepSample> reread) throws IOException {
        update(MetastoreClient.NO_MAX, reread);
    }

    private boolean update(int max, LongFunction<SweepSample> reread) throws IOException {
        // The store is read first, so that a partition added meanwhile is not taken for a dropped one.
        LongHashSet unlisted = new LongHashSet();
        store.read(handle -> {
            stored(handle).all().forEach(row -> unlisted.add(PartitionTable.hash(row.values())));
            return unlisted;
        });
        SweepSample share = reread.apply(unlisted.size());
        CompressedNames unknown = new CompressedNames();
        List<String> due = new ArrayList<>();
        long count = catalogClient.forEachPartitionName(table.name, max, name -> {
            long hash = PartitionTable.hash(PartitionNames.values(name));
            if (unlisted.removeAll(hash) == 0) {
                unknown.add(name);
            } else if (share.includes(hash)) {
                due.add(name);
            }
        });
        table.partitionCount = count;
        if (count == max) {
            return false;
        }
        if (table.believesListing(count == 0 && !unlisted.isEmpty()) && !unlisted.isEmpty()) {
            forgetAll(unlisted);
        }
        read(unknown.read());
        read(due.iterator());
        if (!table.located) {
            store.write(handle -> {
                if (table.isStoredIn(handle)) {
                    WatchedTableRows.setLocated(handle, table.name);
                }
            });
            table.located = true;
        }
        return true;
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

    private void read(Iterator<String> names) throws IOException {
        int unreadable = 0;
        for (Iterator<List<String>> batches = Iterators.partition(names, BATCH); batches.hasNext(); ) {
            List<String> batch = batches.next();
            List<PartitionLocation> found = new ArrayList<>();
            try {
                found.addAll(catalogClient.partitions(table.name, batch));
            } catch (MetastoreError allOrNone) {
                // The partitions are read one by one below, so that a corrupt one hides no other.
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

    /** Reads one partition and stores its location. Returns nothing if the metastore says "not found". */
    Optional<StoredPartition> find(List<String> values) throws IOException {
        Optional<PartitionLocation> found = catalogClient.partition(table.name, values);
        save(found.stream().toList(), false);
        return found.map(this::rowOf);
    }

    /** Rereads a partition that was written through a guard, which has already queued its refresh. */
    void reread(List<String> values) throws IOException {
        if (find(values).isEmpty()) {
            Optional<StoredPartition> known =
                    store.read(handle -> stored(handle).find(values));
            forget(known.stream().toList());
            table.schedule.ask();
        }
    }

    /** Stores a partition that the guard has registered itself. */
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
            for (StoredPartition row : changed) {
                if (row.folder() != null && table.findings.removeUnreadFoldersIn(row.folder()) && !fromListing) {
                    table.schedule.ask(); // A reconciliation that is under way may report the folder again.
                }
            }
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
            queue.add(handle, Effect.on(table.name, kind, row.values()), RefreshCause.METASTORE);
        }
    }

    /** Before all partitions have been read once, a roll is still matched by its folder's name. */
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

    /** A folder outside the table's location is watched only while a partition reads it. */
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
