package io.hmsguard.dataset;

import io.hmsguard.config.Values;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Plans the removal of a dataset's table, or of its partitions, from the metastore. Files always stay. */
public final class DatasetDropPlanner {
    private final Dataset dataset;
    private final DatasetTableClient store;
    private final HadoopFileSystems hadoop;
    private final ProgressLog progress;
    private final DatasetPlan plan = new DatasetPlan();

    public DatasetDropPlanner(
            Dataset dataset, MetastoreClient metastore, HadoopFileSystems hadoop, ProgressLog progress) {
        this.dataset = dataset;
        this.store = new DatasetTableClient(metastore, dataset.table());
        this.hadoop = hadoop;
        this.progress = progress;
    }

    public DatasetPlan truncate() throws IOException {
        HiveTable table = removable().orElse(null);
        if (table != null && table.keys().isEmpty()) {
            plan.refuse(
                    dataset.table() + " has no partition keys, so only deleting its files would empty it, and hms-guard"
                            + " deletes none. Delete them yourself, or use \"dataset drop\".");
        } else if (table != null) {
            long partitions = store.countPartitions();
            if (partitions > 0) {
                add(
                        "drop " + plan.count(partitions) + " of " + dataset.table(),
                        table,
                        () -> dropPartitions(partitions));
            }
        }
        return plan;
    }

    public DatasetPlan drop() throws IOException {
        HiveTable table = removable().orElse(null);
        if (table != null) {
            long partitions = table.keys().isEmpty() ? 0 : store.countPartitions();
            add(
                    "drop the table " + dataset.table() + (partitions > 0 ? " with " + plan.count(partitions) : ""),
                    table,
                    () -> {
                        if (partitions > DatasetTableClient.BATCH) {
                            dropPartitions(partitions); // Otherwise the metastore drops them all in one transaction.
                        }
                        store.drop();
                    });
        }
        return plan;
    }

    /** Returns empty if there is no table, or if it must stay, in which case the plan says why. */
    private Optional<HiveTable> removable() throws IOException {
        HiveTable table = store.find().orElse(null);
        if (table == null) {
            store.catalog().confirmAbsence(dataset.table());
            plan.warn("There is no table " + dataset.table() + ".");
            return Optional.empty();
        }
        TableOwnership ownership = new TableOwnership(dataset, table);
        if (ownership.isBorrowed()) {
            plan.warn(dataset.table() + " is left alone: this dataset did not create it, and has \"existing: use\".");
            return Optional.empty();
        }
        ownership.objection(hadoop).or(ownership::claimOnFiles).ifPresent(plan::refuse);
        return plan.isRefused() ? Optional.empty() : Optional.of(table);
    }

    /**
     * Checks the table again before the step, because a person may take long to confirm, and confirms only what was
     * shown.
     */
    private void add(String description, HiveTable shown, DatasetPlan.StepAction action) {
        plan.add(description + ", and keep the files", () -> {
            if (removable()
                    .filter(table -> table.createTime() == shown.createTime())
                    .isPresent()) {
                action.run();
            } else {
                plan.refuse(dataset.table() + " has changed since the plan was made. Run this again.");
            }
        });
    }

    /** Ends with the batch that reaches the count, so that a busy writer cannot keep it going. */
    private void dropPartitions(long total) throws IOException {
        long done = 0;
        for (List<String> names = store.somePartitionNames();
                !names.isEmpty() && done < total;
                names = store.somePartitionNames()) {
            store.dropPartitions(names);
            done += names.size();
            progress.update("Dropped " + Values.format(done) + " of " + Values.format(total) + " partitions");
        }
    }
}
