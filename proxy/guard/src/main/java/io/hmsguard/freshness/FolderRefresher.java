package io.hmsguard.freshness;

import io.hmsguard.files.FailureText;
import io.hmsguard.freshness.PartitionTable.StoredPartition;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.PartitionLocation;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Layout;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Queues a refresh for each partition whose location holds a changed folder. If there is no such partition, a roll may
 * register the one that the folder is named after.
 */
final class FolderRefresher {
    private static final int BATCH = 200;

    /** The partitions that read a folder, and those that it is named after but that lie elsewhere. */
    private record PartitionMatches(List<StoredPartition> readers, List<StoredPartition> elsewhere) {}

    private final Store store;
    private final RefreshQueue queue;
    private final Metrics metrics;
    private final ThrottledLog log;
    private final WatchedTable table;
    private final FolderPaths paths;
    private final CatalogClient catalogClient;
    private final PartitionLocationSync locations;
    private boolean listed;

    FolderRefresher(
            Store store, RefreshQueue queue, Metrics metrics, ThrottledLog log, PartitionLocationSync locations) {
        this.store = store;
        this.queue = queue;
        this.metrics = metrics;
        this.log = log;
        this.table = locations.table();
        this.paths = locations.paths();
        this.catalogClient = locations.catalogClient();
        this.locations = locations;
    }

    /** Returns pending folders. One that the metastore fails on is left out for a while, so that it blocks no other. */
    static List<FolderState> due(Store store, WatchedTable table, FolderPaths paths) throws IOException {
        List<FolderState> pending = store.read(handle -> new FolderTable(handle, table.name)
                .pending()
                .withStream(all -> all.filter(folder -> !table.unmatched.holdsBack(folder.path()))
                        .limit(BATCH)
                        .toList()));
        if (!pending.isEmpty() && !paths.layout().problem().isEmpty()) {
            throw new IOException(paths.layout().problem()); // The rolls wait until the policy is corrected.
        }
        return pending;
    }

    void settleAll(List<FolderState> pending) throws IOException {
        for (FolderState folder : pending) {
            try {
                settle(folder);
            } catch (MetastoreError | InconsistentMetastoreException e) {
                String problem = "The files in " + folder.path() + " of " + table.name + " wait for the metastore: "
                        + FailureText.describe(e);
                table.unmatched.add(folder.path(), problem);
                log.warn(problem);
            }
        }
    }

    private void settle(FolderState folder) throws IOException {
        if (paths.layout().keys().isEmpty()) {
            finish(folder, List.of(new StoredPartition(List.of(), "")));
            return;
        }
        boolean outside = FolderPaths.isOutside(folder.path());
        Layout.PartitionFolder place =
                outside ? null : paths.layout().placeOf(folder.path()).orElse(null);
        String reportedAs = place == null ? folder.path() : place.folder();
        boolean hasFiles = folder.keys().length > 0;
        boolean mayRegister =
                hasFiles && folder.pending() == FolderState.PendingChange.ROLL && table.rule.addPartitions();

        PartitionMatches matches = match(folder, place, mayRegister);
        boolean unread = matches.readers.isEmpty() && hasFiles && !outside;
        boolean wouldRegister = mayRegister && place != null && matches.elsewhere.isEmpty();
        if (unread && (wouldRegister || !table.findings.hasUnreadFolder(reportedAs))) {
            // The folder may belong to a partition that was added or moved without passing through a guard.
            if (!listed && locations.updateIfSmall()) {
                listed = true;
                matches = match(folder, place, mayRegister);
            }
            if (!table.located) {
                table.unmatched.add(folder.path(), "");
                return;
            }
        }

        List<StoredPartition> readers = matches.readers;
        if (readers.isEmpty() && mayRegister && place != null && matches.elsewhere.isEmpty()) {
            readers = List.of(register(place));
        }
        if (!readers.isEmpty() || !unread) {
            table.findings.removeUnreadFolder(reportedAs);
        } else if (table.findings.setUnreadFolder(
                FileFindings.FileFinding.ofUnreadFolder(folder.path(), place, matches.elsewhere, paths))) {
            table.schedule.doubt();
        }
        finish(folder, readers);
    }

    /** Takes candidate partitions from the store, and asks the metastore where each of them lies now. */
    private PartitionMatches match(FolderState folder, Layout.@Nullable PartitionFolder place, boolean mayRegister)
            throws IOException {
        PartitionMatches matches = new PartitionMatches(new ArrayList<>(), new ArrayList<>());
        Set<List<String>> asked = new LinkedHashSet<>();
        for (StoredPartition known :
                store.read(handle -> new PartitionTable(handle, table.name).reading(folder.path()))) {
            // Registering the partition again would show whether it still exists.
            boolean isTested = mayRegister && place != null && paths.isUsualFor(known.values(), place.folder());
            asked.add(known.values());
            reread(known, isTested).filter(row -> reads(row, folder)).ifPresent(matches.readers::add);
        }
        if (place == null || !matches.readers.isEmpty()) {
            return matches;
        }
        List<StoredPartition> found = new ArrayList<>();
        for (StoredPartition known :
                store.read(handle -> new PartitionTable(handle, table.name).spelling(place.values()))) {
            asked.add(known.values());
            reread(known, false).ifPresent(found::add);
        }
        for (List<String> values : List.of(place.spelling(), place.values())) {
            if (asked.add(values)) {
                locations.find(values).ifPresent(found::add);
            }
        }
        found.forEach(row -> (reads(row, folder) ? matches.readers : matches.elsewhere).add(row));
        return matches;
    }

    private boolean reads(StoredPartition partition, FolderState folder) {
        String location = partition.folder();
        List<String> above = FolderPaths.upFrom(folder.path());
        return location != null && (above.contains(location) || above.contains(paths.onTablesServer(location)));
    }

    /** Returns nothing if the partition was dropped. "Not found" can be false, so a listing must confirm it. */
    private Optional<StoredPartition> reread(StoredPartition known, boolean isTested) throws IOException {
        Optional<StoredPartition> found = locations.find(known.values());
        if (found.isEmpty()) {
            if (catalogClient.listsPartition(table.name, known.values())) {
                throw new InconsistentMetastoreException("it lists the partition, but does not find it");
            } else if (!isTested && !table.believesListing(!catalogClient.listsAnyPartition(table.name))) {
                throw new InconsistentMetastoreException("it has just stopped listing any partition");
            }
            locations.forget(List.of(known));
            table.schedule.doubt();
        }
        return found;
    }

    /** The table is read again, so that the partition gets the columns that it has now. */
    private StoredPartition register(Layout.PartitionFolder place) throws IOException {
        HiveTable current = catalogClient.table(table.name).orElse(null);
        if (current == null
                || !WatchedTableDefinition.of(current, locations.hadoop())
                        .identity()
                        .equals(table.definition.identity())) {
            throw new InconsistentMetastoreException("it does not find the table as it was");
        }
        String location =
                current.storage().string(HiveTable.LOCATION).orElse("").replaceFirst("/*$", "/") + place.folder();
        if (!catalogClient.addPartition(table.name, current, place.values(), location)) {
            // Another writer was quicker, or "not found" was false.
            return locations
                    .find(place.values())
                    .filter(row -> place.folder().equals(row.folder()))
                    .orElseThrow(() -> new InconsistentMetastoreException(
                            "it has the partition already, but does not find it there"));
        }
        metrics.counter(FreshnessMetrics.PARTITIONS_ADDED).mark();
        LoggerFactory.getLogger(FolderRefresher.class).info("Added the partition {} to {}", place.folder(), table.name);
        locations.added(new PartitionLocation(place.values(), location));
        store.write(handle -> AddedPartitions.add(
                handle,
                new AddedPartitions.AddedPartition(
                        table.name, place.folder(), locations.clock().instant())));
        return new StoredPartition(place.values(), place.folder());
    }

    /** Also refreshes partitions stored meanwhile, which queued no refresh because the folder was pending. */
    private void finish(FolderState folder, List<StoredPartition> readers) throws StoreException {
        store.write(handle -> {
            Set<StoredPartition> all = new LinkedHashSet<>(readers);
            all.addAll(new PartitionTable(handle, table.name).reading(folder.path()));
            all.forEach(partition -> queue.add(
                    handle,
                    Effect.on(table.name, Effect.Kind.FILES, partition.values()),
                    folder.pending() == FolderState.PendingChange.ROLL ? RefreshCause.ROLL : RefreshCause.FILES,
                    Instant.ofEpochMilli(folder.pendingSince())));
            new FolderTable(handle, table.name).clearPending(folder);
        });
        table.unmatched.remove(folder.path());
    }
}
