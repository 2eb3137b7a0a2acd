package io.hmsguard.freshness;

import io.hmsguard.files.FailureText;
import io.hmsguard.freshness.PartitionTable.Row;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.PartitionLocation;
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
 * Turns changed folders into work for Impala, for each partition whose location holds them. Where there is none, a
 * roll may register the one that its folder spells.
 */
final class FolderRefresher {
    private static final int BATCH = 200;

    /** The partitions that read a folder, and those that it spells but that lie elsewhere. */
    private record Matches(List<Row> readers, List<Row> elsewhere) {}

    private final Context context;
    private final WatchedTable table;
    private final FolderPaths paths;
    private final CatalogClient catalogClient;
    private final PartitionLocationSync locator;
    private boolean listed;

    private FolderRefresher(Context context, WatchedTable table, FolderPaths paths, CatalogClient catalogClient) {
        this.context = context;
        this.table = table;
        this.paths = paths;
        this.catalogClient = catalogClient;
        this.locator = new PartitionLocationSync(context, table, paths, catalogClient);
    }

    /** A folder that the metastore objects to stays pending, and is left out for a while so that it holds up no other. */
    static void run(Context context, WatchedTable table, FolderPaths paths) throws IOException {
        List<FolderState> pending = context.store()
                .read(handle -> new FolderTable(handle, table.name)
                        .pending()
                        .withStream(all -> all.filter(folder -> !table.objections.holdsBack(folder.path()))
                                .limit(BATCH)
                                .toList()));
        if (pending.isEmpty()) {
            return;
        } else if (!paths.layout().problem().isEmpty()) {
            throw new IOException(paths.layout().problem()); // the rolls wait for the policy to be corrected
        }
        context.withMetastore(catalogClient -> {
            FolderRefresher registrar = new FolderRefresher(context, table, paths, catalogClient);
            for (FolderState folder : pending) {
                try {
                    registrar.settle(folder);
                } catch (MetastoreError | InconsistentMetastoreException e) {
                    String problem = "The files in " + folder.path() + " of " + table.name + " wait for the metastore: "
                            + FailureText.describe(e);
                    table.objections.add(folder.path(), problem);
                    context.log().warn(problem);
                }
            }
        });
    }

    private void settle(FolderState folder) throws IOException {
        if (paths.layout().keys().isEmpty()) {
            finish(folder, List.of(new Row(List.of(), "")));
            return;
        }
        boolean outside = FolderPaths.isOutside(folder.path());
        Layout.Place place =
                outside ? null : paths.layout().placeOf(folder.path()).orElse(null);
        String reportedAs = place == null ? folder.path() : place.folder();
        boolean hasFiles = folder.keys().length > 0;
        boolean mayRegister = hasFiles && folder.pending() == FolderState.Pending.ROLL && table.rule.addPartitions();

        Matches matches = match(folder, place, mayRegister);
        boolean unread = matches.readers.isEmpty() && hasFiles && !outside;
        boolean wouldRegister = mayRegister && place != null && matches.elsewhere.isEmpty();
        if (unread && (wouldRegister || !table.findings.hasUnreadFolder(reportedAs))) {
            // It may be the location of a partition that has been added or moved around the guard.
            if (!listed && locator.updateIfSmall()) {
                listed = true;
                matches = match(folder, place, mayRegister);
            }
            if (!table.located) {
                table.objections.add(folder.path(), "");
                return;
            }
        }

        List<Row> readers = matches.readers;
        if (readers.isEmpty() && mayRegister && place != null && matches.elsewhere.isEmpty()) {
            readers = List.of(register(place));
        }
        if (!readers.isEmpty() || !unread) {
            table.findings.removeUnreadFolder(reportedAs);
        } else if (table.findings.setUnreadFolder(
                FileFindings.Item.ofUnreadFolder(folder.path(), place, matches.elsewhere, paths))) {
            table.surveys.doubt();
        }
        finish(folder, readers);
    }

    /** What is stored says whom to ask for, and the metastore where each of them lies now. */
    private Matches match(FolderState folder, Layout.@Nullable Place place, boolean mayRegister) throws IOException {
        Matches matches = new Matches(new ArrayList<>(), new ArrayList<>());
        Set<List<String>> asked = new LinkedHashSet<>();
        for (Row known :
                context.store().read(handle -> new PartitionTable(handle, table.name).reading(folder.path()))) {
            // Registering it again would show whether it is still there.
            boolean isTested = mayRegister && place != null && paths.isUsualFor(known.values(), place.folder());
            asked.add(known.values());
            reread(known, isTested).filter(row -> reads(row, folder)).ifPresent(matches.readers::add);
        }
        if (place == null || !matches.readers.isEmpty()) {
            return matches;
        }
        List<Row> found = new ArrayList<>();
        for (Row known :
                context.store().read(handle -> new PartitionTable(handle, table.name).spelling(place.values()))) {
            asked.add(known.values());
            reread(known, false).ifPresent(found::add);
        }
        for (List<String> values : List.of(place.spelling(), place.values())) {
            if (asked.add(values)) {
                locator.find(values).ifPresent(found::add);
            }
        }
        found.forEach(row -> (reads(row, folder) ? matches.readers : matches.elsewhere).add(row));
        return matches;
    }

    private boolean reads(Row partition, FolderState folder) {
        String location = partition.folder();
        List<String> above = FolderPaths.upFrom(folder.path());
        return location != null && (above.contains(location) || above.contains(paths.onTablesServer(location)));
    }

    /** Empty if it has been dropped, which for a known partition takes more than "not found". */
    private Optional<Row> reread(Row known, boolean isTested) throws IOException {
        Optional<Row> found = locator.find(known.values());
        if (found.isEmpty()) {
            if (catalogClient.listsPartition(table.name, known.values())) {
                throw new InconsistentMetastoreException("it lists the partition, but does not find it");
            } else if (!isTested && !table.believesListing(!catalogClient.listsAnyPartition(table.name))) {
                throw new InconsistentMetastoreException("it has just stopped listing any partition");
            }
            locator.forget(List.of(known));
            table.surveys.doubt();
        }
        return found;
    }

    /** The table is read again, so that the partition gets the columns that it has now. */
    private Row register(Layout.Place place) throws IOException {
        HiveTable current = catalogClient.table(table.name).orElse(null);
        if (current == null
                || !WatchedTableDefinition.of(current, context.hadoop())
                        .identity()
                        .equals(table.definition.identity())) {
            throw new InconsistentMetastoreException("it does not find the table as it was");
        }
        String location =
                current.storage().string(HiveTable.LOCATION).orElse("").replaceFirst("/*$", "/") + place.folder();
        if (!catalogClient.addPartition(table.name, current, place.values(), location)) {
            // Another writer was quicker, or "not found" was false.
            return locator.find(place.values())
                    .filter(row -> place.folder().equals(row.folder()))
                    .orElseThrow(() -> new InconsistentMetastoreException(
                            "it has the partition already, but does not find it there"));
        }
        context.metrics().counter(FreshnessMetrics.PARTITIONS_ADDED).mark();
        LoggerFactory.getLogger(FolderRefresher.class).info("Added the partition {} to {}", place.folder(), table.name);
        locator.added(new PartitionLocation(place.values(), location));
        return new Row(place.values(), place.folder());
    }

    /** A partition that was stored for the folder meanwhile has been left to this, since the folder was pending. */
    private void finish(FolderState folder, List<Row> readers) throws StoreException {
        context.store().write(handle -> {
            Set<Row> all = new LinkedHashSet<>(readers);
            all.addAll(new PartitionTable(handle, table.name).reading(folder.path()));
            all.forEach(partition -> context.outbox()
                    .add(
                            handle,
                            Effect.on(table.name, Effect.Kind.FILES, partition.values()),
                            Instant.ofEpochMilli(folder.pendingSince())));
            new FolderTable(handle, table.name).clearPending(folder);
        });
        table.objections.remove(folder.path());
    }
}
