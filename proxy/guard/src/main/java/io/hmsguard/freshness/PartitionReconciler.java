package io.hmsguard.freshness;

import com.carrotsearch.hppc.LongHashSet;
import io.hmsguard.freshness.FileFindings.FileFinding;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.store.Store;
import io.hmsguard.warehouse.Layout;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;

/** Learns where a table's partitions lie, and reports the folders and files that no query reads. */
record PartitionReconciler(
        Store store, CatalogConnector metastore, InstantSource clock, WatchedTable table, FolderPaths paths) {
    private static final int REREAD_PER_SWEEP = 30;

    void run(Function<CatalogClient, PartitionLocationSync> syncOn) throws IOException {
        long sweptAt = table.sweptAt;
        boolean altered = table.schedule.begin();
        if (!paths.layout().keys().isEmpty()) {
            try {
                metastore.run(catalog -> syncOn.apply(catalog).update(count -> toReread(count, altered, sweptAt)));
            } catch (Throwable e) {
                if (altered) {
                    table.schedule.askForLocations();
                }
                throw e;
            }
            table.reconciledSweep = sweptAt;
            leaveUnusedServers();
        }
        table.findings.replace(store.read(this::findings));
        table.reconciled = true;
    }

    private SweepSample toReread(long partitions, boolean altered, long sweptAt) {
        if (altered && partitions <= PartitionLocationSync.SMALL_TABLE) {
            return SweepSample.ALL;
        }
        return sweptAt == table.reconciledSweep
                ? SweepSample.NONE
                : SweepSample.of(
                        partitions, REREAD_PER_SWEEP, table.inside.sweepInterval(table.rule, paths.root()), sweptAt);
    }

    /** Runs in a write transaction, so that no partition is saved on such a server meanwhile. */
    private void leaveUnusedServers() throws IOException {
        if (!table.outside.isEmpty()) {
            store.write(handle -> {
                Set<String> used = new PartitionTable(handle, table.name).servers();
                for (String server : List.copyOf(table.outside.keySet())) {
                    if (!used.contains(server)) {
                        FolderNotices.removeOn(handle, table.name, server);
                        table.outside.remove(server);
                    }
                }
            });
        }
    }

    private List<FileFinding> findings(Handle handle) {
        PartitionTable partitions = new PartitionTable(handle, table.name);
        LongHashSet read = new LongHashSet();
        if (paths.layout().keys().isEmpty()) {
            read.add(PartitionTable.hash(""));
        }
        partitions
                .all()
                .forEach(row -> Optional.ofNullable(row.folder())
                        .ifPresent(folder -> read.addAll(
                                PartitionTable.hash(folder), PartitionTable.hash(paths.onTablesServer(folder)))));

        Instant stuckBefore = clock.instant().minus(table.rule.stuckAfter());
        Set<FileFinding> found = new LinkedHashSet<>();
        new FolderTable(handle, table.name).all().forEach(folder -> {
            folder.faultyFiles(stuckBefore).forEach(found::add);
            if (folder.keys().length == 0
                    || FolderPaths.isOutside(folder.path())
                    || FolderPaths.upFrom(folder.path()).stream()
                            .anyMatch(path -> read.contains(PartitionTable.hash(path)))) {
                return;
            }
            Layout.PartitionFolder place = paths.layout().placeOf(folder.path()).orElse(null);
            FileFinding item = FileFinding.ofUnreadFolder(
                    folder.path(), place, place == null ? List.of() : partitions.spelling(place.values()), paths);
            // A folder with a roll may be getting its partition, or may have got it since the partitions were read.
            boolean unread = folder.pending() == FolderState.PendingChange.NOTHING
                    ? folder.rolledAt() == 0
                            || partitions.reading(folder.path()).isEmpty()
                    : table.findings.hasUnreadFolder(item.path());
            if (unread) {
                found.add(item);
            }
        });
        return List.copyOf(found);
    }
}
