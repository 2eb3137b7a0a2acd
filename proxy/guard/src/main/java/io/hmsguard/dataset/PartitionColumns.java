package io.hmsguard.dataset;

import com.google.common.collect.Lists;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.HivePartition;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.Compatibility;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives partitions their table's columns, without which engines read a new column as null even where files have it. It
 * goes a batch at a time, where a cascade would load them all.
 */
record PartitionColumns(Dataset dataset, DatasetTableClient store, ProgressLog progress) {
    /**
     * This parameter is set with the new columns and removed once all partitions have them, so that a rerun can
     * finish.
     */
    private static final String BEHIND = "hms-guard.dataset.partitions-behind";

    static HiveTable markedAsBehind(HiveTable table) {
        return new HiveTable(table.struct().withMapEntry(HiveTable.PARAMETERS, BEHIND, "true"));
    }

    static boolean areBehind(HiveTable table) {
        return table.parameter(BEHIND).isPresent();
    }

    void addTo(DatasetPlan plan) {
        plan.add("give the partitions the table's columns, since they would keep their old columns", this::update);
    }

    private void update() throws IOException {
        HiveTable table = store.read();
        List<List<String>> all = new ArrayList<>();
        store.forEachPartition(all::add);
        int done = 0;
        for (List<List<String>> batch : Lists.partition(all, DatasetTableClient.BATCH)) {
            List<HivePartition> behind = new ArrayList<>();
            for (List<String> values : batch) {
                store.catalog()
                        .wholePartition(dataset.table(), values)
                        .filter(partition -> canTakeColumns(partition, table))
                        .ifPresent(behind::add);
            }
            store.setColumns(behind, table);
            done += batch.size();
            progress.update("Changed " + Values.format(done) + " of " + Values.format(all.size()) + " partitions");
        }
        store.alter(now -> new HiveTable(now.struct().withoutMapEntry(HiveTable.PARAMETERS, BEHIND)));
    }

    /** A partition from before a forced change keeps its own columns, because it needs them to read its files. */
    private boolean canTakeColumns(HivePartition partition, HiveTable table) {
        return !partition.columns().equals(table.columns())
                && partition.serde().equals(table.serde())
                && ColumnEvolution.assess(
                                partition.columns(),
                                ColumnEvolution.normalised(table.columns()),
                                dataset.storage(),
                                Compatibility.BACKWARD)
                        .isSafe();
    }
}
