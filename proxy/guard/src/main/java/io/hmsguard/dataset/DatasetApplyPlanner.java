package io.hmsguard.dataset;

import com.google.common.collect.Lists;
import io.hmsguard.config.Values;
import io.hmsguard.dataset.MissingPartitionFinder.PathSample;
import io.hmsguard.dataset.MissingPartitionFinder.UnregisteredFolder;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.schema.ColumnDifference;
import io.hmsguard.schema.Compatibility;
import io.hmsguard.schema.CompatibilityReport;
import io.hmsguard.schema.SchemaVersion;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.warehouse.Location;
import io.hmsguard.warehouse.TableFormat;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Plans the changes that make the metastore agree with a dataset and its folders. */
public final class DatasetApplyPlanner {
    /** Registration stops after this many refusals, since the cause is then unlikely to be single partitions. */
    private static final int MAX_REFUSED_PARTITIONS = 10;

    private final Dataset dataset;
    private final DatasetTable definition;
    private final DatasetTableClient store;
    private final HadoopFileSystems hadoop;
    private final Location location;
    private final ProgressLog progress;
    private final DatasetPlan plan = new DatasetPlan();

    public DatasetApplyPlanner(
            Dataset dataset, MetastoreClient metastore, HadoopFileSystems hadoop, ProgressLog progress) {
        this.dataset = dataset;
        this.definition = new DatasetTable(dataset);
        this.store = new DatasetTableClient(metastore, dataset.table());
        this.hadoop = hadoop;
        this.location = hadoop.qualify(dataset.location());
        this.progress = progress;
    }

    /** The history holds the schemas that a guard has recorded, and is empty if its state is not available. */
    public DatasetPlan apply(Compatibility demanded, List<SchemaVersion> history) throws IOException {
        HiveTable table = store.find().orElse(null);
        checkLocation();
        if (TableFormat.of(definition.draft(location, "")) != TableFormat.PLAIN) {
            plan.refuse(
                    "The file declares a table that is " + TableOwnership.NOT_PLAIN + ". Create it with an engine.");
        }
        if (plan.isRefused()) {
            return plan;
        }
        DatasetSchemaChange schema = new DatasetSchemaChange(
                dataset, store, hadoop, demanded, history, new PartitionColumns(dataset, store, progress), plan);
        if (table == null) {
            create(schema);
        } else {
            update(table, schema);
        }
        if (!plan.isRefused()) {
            findPartitions(table != null && !table.keys().isEmpty());
        }
        return plan;
    }

    private void checkLocation() throws IOException {
        try {
            if (!hadoop.fileSystem(location)
                    .getFileStatus(HadoopFileSystems.path(location))
                    .isDirectory()) {
                plan.refuse(location + " is a file. Name the folder that holds the files.");
            }
        } catch (FileNotFoundException e) {
            plan.warn("There is no folder " + location + " yet, so the table has no rows.");
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("cannot read " + location + ": " + FailureText.describe(e), e);
        }
    }

    private void create(DatasetSchemaChange schema) throws IOException {
        String owner = HadoopSite.userName();
        if (!store.hasDatabase()) {
            plan.add("create the database " + dataset.table().database(), () -> store.createDatabase(owner));
        }
        HiveTable table = schema.start(definition.draft(location, owner));
        plan.include(
                new CompatibilityReport(ColumnDifference.between(List.of(), dataset.columns()), List.of(), List.of()));
        if (dataset.partitioning().keys().stream().anyMatch(key -> key.type().equals("timestamp"))) {
            plan.warn("Impala cannot load a table with a timestamp as a partition key. A string serves every engine.");
        }
        String keys = ColumnList.format(dataset.partitioning().keys());
        plan.add(
                "create the external table " + dataset.table() + " at " + location
                        + (keys.isEmpty() ? "" : ", partitioned by (" + keys + ")"),
                () -> store.create(table));
    }

    private void update(HiveTable table, DatasetSchemaChange schema) throws IOException {
        TableOwnership ownership = new TableOwnership(dataset, table);
        ownership.objection(hadoop).ifPresent(plan::refuse);
        List<String> conflicts = definition.conflicts(table);
        List<String> properties = definition.changedProperties(table);
        if (plan.isRefused()) {
            return;
        } else if (!conflicts.isEmpty()) {
            plan.refuse(dataset.table() + " is not stored as declared: " + String.join("; ", conflicts)
                    + ". Correct the file"
                    + (ownership.isBorrowed()
                            ? "."
                            : ", or drop the dataset and apply it again, which keeps the files."));
        } else if (ownership.isBorrowed()) {
            warnOfWhatStays(table, properties);
        } else {
            schema.evolve(table);
            if (!properties.isEmpty()) {
                // Only the names are shown, since a value may be a secret.
                plan.add(
                        "change the properties " + String.join(", ", properties),
                        () -> store.alter(definition::withProperties));
            }
        }
    }

    private void warnOfWhatStays(HiveTable table, List<String> properties) {
        String ending = "). With \"existing: use\" they stay; \"existing: possess\" would change them.";
        List<ColumnDifference> differences =
                ColumnDifference.between(ColumnEvolution.normalised(table.columns()), dataset.columns());
        if (!differences.isEmpty()) {
            plan.warn("The table's columns are not as declared ("
                    + differences.stream().map(ColumnDifference::toString).collect(Collectors.joining(", ")) + ending);
        }
        if (!properties.isEmpty()) {
            plan.warn("The table's properties are not as declared (" + String.join(", ", properties) + ending);
        }
    }

    private void findPartitions(boolean mayHaveSome) throws IOException {
        MissingPartitionFinder scan = new MissingPartitionFinder(hadoop, location, dataset.partitioning(), progress);
        if (mayHaveSome) {
            store.forEachPartition(scan::noteRegistered);
        }
        List<UnregisteredFolder> missing = withoutOwnLocations(scan.run(plan::warn), scan);
        if (!missing.isEmpty()) {
            PathSample folders = new PathSample();
            missing.forEach(found -> folders.add(found.folder()));
            plan.add("register " + plan.count(missing.size()) + " (" + folders + ")", () -> register(missing));
        }
    }

    /** A folder that spells a new partition may be the location of another, whose rows would then count twice. */
    private List<UnregisteredFolder> withoutOwnLocations(List<UnregisteredFolder> missing, MissingPartitionFinder scan)
            throws IOException {
        Set<String> taken = new HashSet<>();
        for (List<String> values : missing.isEmpty() ? List.<List<String>>of() : scan.withoutFolder()) {
            progress.update("Finding the location of " + values);
            store.locationOf(values)
                    .map(hadoop::qualify)
                    .flatMap(own -> own.below(location))
                    .ifPresent(taken::add);
        }
        return missing.stream().filter(found -> !taken.contains(found.folder())).toList();
    }

    /** The table is read again, so that the partitions get the columns that it has now. */
    private void register(List<UnregisteredFolder> missing) throws IOException {
        HiveTable table = store.read();
        int done = 0;
        int refused = 0;
        for (List<UnregisteredFolder> batch : Lists.partition(missing, DatasetTableClient.BATCH)) {
            try {
                store.addPartitions(table, batch);
                done += batch.size();
            } catch (MetastoreError allOrNone) {
                for (int i = 0; i < batch.size() && refused < MAX_REFUSED_PARTITIONS; i++) {
                    boolean added = registerAlone(table, batch.get(i));
                    done += added ? 1 : 0;
                    refused += added ? 0 : 1;
                }
            }
            String line = "Registered " + Values.format(done) + " of " + Values.format(missing.size()) + " partitions";
            if (done + refused == missing.size() || refused == MAX_REFUSED_PARTITIONS) {
                progress.tell(line);
                return;
            }
            progress.update(line);
        }
    }

    /** Registers a single partition, so that one folder that the metastore rejects holds up no other. */
    private boolean registerAlone(HiveTable table, UnregisteredFolder found) throws IOException {
        try {
            store.addPartitions(table, List.of(found));
            return true;
        } catch (MetastoreError e) {
            plan.refuse("The metastore would not register " + found.folder() + ": " + FailureText.describe(e));
            return false;
        }
    }
}
