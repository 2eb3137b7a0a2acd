package io.hmsguard.doctor;

import com.google.common.collect.Lists;
import io.hmsguard.metastore.BoundedReads;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HivePartition;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.InlineMark;
import io.hmsguard.schema.SchemaSource;
import io.hmsguard.warehouse.Layout;
import io.hmsguard.warehouse.Location;
import io.hmsguard.warehouse.TableFormat;
import java.io.IOException;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs all checks of one table. Findings from before a failure are kept. */
final class TableCheck {
    /** Batches are small, since each partition may hold thousands of columns or a whole schema. */
    private static final int BATCH = 50;

    private static final int STORED_AS_SUBFOLDERS = 12;

    private final BoundedReads reads;
    private final TimedFileSystems storage;
    private final DoctorScope scope;
    private final Instant now;
    private final TableFindings notes;
    private final Consumer<String> progress;
    private final FolderLister folders;
    private long partitions;

    TableCheck(
            BoundedReads reads,
            TimedFileSystems storage,
            DoctorScope scope,
            Instant now,
            TableFindings notes,
            Consumer<String> progress) {
        this.reads = reads;
        this.storage = storage;
        this.scope = scope;
        this.now = now;
        this.notes = notes;
        this.progress = progress;
        this.folders = new FolderLister(storage, progress);
    }

    long partitions() {
        return partitions;
    }

    void run() throws IOException {
        HiveTable table = readTable().orElse(null);
        if (table == null || TableFormat.of(table) == TableFormat.FOREIGN) {
            return;
        }
        Optional<List<Column>> columns = new SchemaCheck(table, storage, notes).run();
        if (!table.keys().isEmpty()) {
            examinePartitions(table, columns);
        } else {
            Optional<Location> root = rootOf(table);
            new LocationCheck(folders, notes).run(root, List.of(), "");
            if (hasDataDirectlyInFolders(table)) {
                FileCheck files = new FileCheck(folders, now);
                root.ifPresent(files::look);
                files.report(notes, "");
            }
        }
        folders.report(notes);
    }

    /** A list-bucketed table has subfolders by design, and a symlink table's files only name others. */
    private static boolean hasDataDirectlyInFolders(HiveTable table) {
        return TableFormat.of(table) == TableFormat.PLAIN
                && !table.storage().isTrue(STORED_AS_SUBFOLDERS)
                && !TableFormat.inputFormatOf(table).contains("Symlink");
    }

    /** Returns nothing if the table was dropped meanwhile. A guard on the way may add or omit a schema literal. */
    private Optional<HiveTable> readTable() throws IOException {
        Optional<HiveTable> table = new CatalogClient(reads.metastore()).tableUnlessDropped(reads.table());
        boolean perhapsEdited = table.filter(
                        found -> found.property(SchemaSource.URL_KEY).isPresent()
                                || found.parameter(SchemaSource.LITERAL_KEY)
                                        .filter(InlineMark::isIn)
                                        .isPresent())
                .isPresent();
        return perhapsEdited ? reads.tableAsStored().or(() -> table) : table;
    }

    /** Spark keeps the real location of its own tables in a SerDe parameter. */
    private Optional<Location> rootOf(HiveTable table) {
        return table.parameter("spark.sql.sources.provider")
                .flatMap(provider -> table.serdeParameter("path"))
                .or(() -> table.storage().string(HiveTable.LOCATION))
                .flatMap(folders::locate);
    }

    private void examinePartitions(HiveTable table, Optional<List<Column>> columns) throws IOException {
        Layout layout = scope.layoutOf(reads.table(), table.keys());
        PartitionSummary partitionSummary = PartitionSummary.take(reads, layout, scope, notes, progress);
        partitions = partitionSummary.partitions();
        SizeCheck size = new SizeCheck(
                partitionSummary, scope.maxPartitions(), YearMonth.from(now.atOffset(ZoneOffset.UTC)), notes);
        size.checkCount();

        PartitionCheck definitions = new PartitionCheck(table, columns, storage);
        List<FolderCheck.KnownPartition> known = new ArrayList<>();
        for (List<String> batch : Lists.partition(partitionSummary.sample(), BATCH)) {
            for (HivePartition partition : reads.partitions(batch)) {
                definitions.look(partition);
                partition
                        .location()
                        .flatMap(folders::locate)
                        .ifPresent(location -> known.add(new FolderCheck.KnownPartition(partition.values(), location)));
            }
        }
        definitions.report(notes, partitionSummary.amongTheSample());
        Optional<Location> root = rootOf(table);
        List<Location> locations = known.stream()
                .map(FolderCheck.KnownPartition::location)
                .distinct()
                .toList();
        new LocationCheck(folders, notes).run(root, locations, partitionSummary.amongTheSample());

        if (hasDataDirectlyInFolders(table)) {
            FileCheck files = new FileCheck(folders, now);
            locations.forEach(files::look);
            files.report(notes, partitionSummary.amongTheSample());
            size.checkSizes(files.folderSizes());
        }

        PartitionIndex partitionIndex = partitionSummary.partitionIndex();
        if (partitionIndex != null && root.isPresent()) {
            FolderCheck check = new FolderCheck(
                    folders, root.get(), layout, partitionIndex, known, partitionSummary.isSampledWhole());
            SchemaSource.of(table)
                    .flatMap(source -> SchemaReading.fileOf(source, storage))
                    .ifPresent(check::allowSchemaAt);
            check.run(notes);
        }
    }
}
