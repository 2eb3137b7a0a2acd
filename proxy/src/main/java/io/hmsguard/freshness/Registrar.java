package io.hmsguard.freshness;

import io.hmsguard.files.Failures;
import io.hmsguard.metastore.Catalogue;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metrics.Metric;
import io.hmsguard.warehouse.Layout;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Turns changed folders into work for Impala, registering a partition first where a roll has made a new one. */
record Registrar(Context context, WatchedTable table) {
    private static final int BATCH = 200;

    /** A folder that the metastore objects to stays pending, and is left out for a while so that it holds up no other. */
    void run() throws IOException {
        List<Folder> pending = context.store()
                .read(handle -> new FolderTable(handle, table.name)
                        .pending()
                        .withStream(all -> all.filter(folder -> table.objections.getIfPresent(folder.path()) == null)
                                .limit(BATCH)
                                .toList()));
        if (pending.isEmpty()) {
            return;
        }

        context.withMetastore(catalogue -> {
            for (Folder folder : pending) {
                try {
                    Optional<List<String>> partition = partitionOf(folder, catalogue);
                    context.store().write(handle -> {
                        partition.ifPresent(values -> context.outbox()
                                .add(
                                        handle,
                                        Effect.on(table.name, Effect.Kind.FILES, values),
                                        Instant.ofEpochMilli(folder.pendingSince())));
                        new FolderTable(handle, table.name).clearPending(folder);
                    });
                } catch (MetastoreError e) {
                    String problem = "The metastore objects to the partition in " + folder.path() + " of " + table.name
                            + ": " + Failures.describe(e);
                    table.objections.put(folder.path(), problem);
                    context.log().warn(problem);
                }
            }
        });
    }

    /** The values as the metastore has them; empty if it has no such partition. */
    private Optional<List<String>> partitionOf(Folder folder, Catalogue catalogue) throws IOException {
        Layout layout = table.layout();
        if (!layout.problem().isEmpty()) {
            throw new IOException(layout.problem()); // the rolls wait for the policy to be corrected
        }
        Layout.Place place = layout.placeOf(folder.path()).orElse(null);
        boolean hasFiles = folder.keys().length > 0;
        if (place == null) {
            report(Findings.Kind.MISFIT, folder.path(), hasFiles);
            return Optional.empty();
        }
        for (List<String> values : new LinkedHashSet<>(List.of(place.spelling(), place.values()))) {
            if (values.isEmpty() || catalogue.hasPartition(table.name, values)) {
                report(Findings.Kind.UNREGISTERED, place.folder(), false);
                return Optional.of(values);
            }
        }
        boolean register = folder.pending() == Folder.Pending.ROLL
                && table.rule.addPartitions()
                && hasFiles
                && register(place, catalogue);
        report(Findings.Kind.UNREGISTERED, place.folder(), hasFiles && !register);
        return register ? Optional.of(place.values()) : Optional.empty();
    }

    /** The table is read again, so that the partition gets the columns that it has now. */
    private boolean register(Layout.Place place, Catalogue catalogue) throws IOException {
        HiveTable current = catalogue.table(table.name).orElse(null);
        if (current == null
                || !Definition.of(current, context.hadoop()).identity().equals(table.definition.identity())) {
            return false;
        }
        String location =
                current.storage().string(HiveTable.LOCATION).orElse("").replaceFirst("/*$", "/") + place.folder();
        if (catalogue.addPartition(table.name, current, place.values(), location)) {
            context.metrics().counter(Metric.PARTITIONS_ADDED).mark();
            LoggerFactory.getLogger(Registrar.class).info("Added the partition {} to {}", place.folder(), table.name);
        }
        return true;
    }

    private void report(Findings.Kind kind, String path, boolean holds) {
        if (holds) {
            table.findings.add(new Findings.Item(kind, path));
        } else {
            table.findings.remove(new Findings.Item(kind, path));
        }
    }
}
