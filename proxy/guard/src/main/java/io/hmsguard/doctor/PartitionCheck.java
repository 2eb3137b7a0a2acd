package io.hmsguard.doctor;

import com.google.common.collect.Streams;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HivePartition;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.ColumnDifference;
import io.hmsguard.schema.InlineMark;
import io.hmsguard.schema.SchemaSource;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Compares partitions' own schemas and columns with their table's. */
final class PartitionCheck {
    private record PartitionProblem(FindingKind fault, String text) {}

    private final HiveTable table;
    private final List<Column> storedColumns;
    private final Optional<List<Column>> readersColumns;
    private final Optional<SchemaSource> tablesSource;
    private final TimedFileSystems storage;
    private final Map<SchemaSource, Optional<PartitionProblem>> problemsByUrl = new HashMap<>();
    private final Map<FindingKind, FindingCounter> tallies = new EnumMap<>(FindingKind.class);

    PartitionCheck(HiveTable table, Optional<List<Column>> readersColumns, TimedFileSystems storage) {
        this.table = table;
        this.storedColumns = table.columns();
        this.readersColumns = readersColumns;
        this.tablesSource = SchemaSource.of(table);
        this.storage = storage;
    }

    void look(HivePartition partition) {
        String name = Streams.zip(
                        table.keys().stream(), partition.values().stream(), (key, value) -> key.name() + "=" + value)
                .collect(Collectors.joining("/"));
        boolean isAvro = partition.serde().equals(SchemaSource.SERDE);
        Optional<SchemaSource> own = isAvro ? SchemaSource.in(partition::property) : Optional.empty();
        if (partition
                .property(SchemaSource.LITERAL_KEY)
                .filter(InlineMark::isIn)
                .isPresent()) {
            tally(FindingKind.STORED_LITERAL).add(name);
            return;
        }
        own.filter(source -> !own.equals(tablesSource))
                .flatMap(source -> source instanceof SchemaSource.Url
                        ? problemsByUrl.computeIfAbsent(source, this::compareSchema)
                        : compareSchema(source))
                .or(() -> compareColumns(partition.columns(), isAvro && (own.isPresent() || tablesSource.isPresent())))
                .ifPresent(problem -> tally(problem.fault).add(name + ": " + problem.text));
    }

    private FindingCounter tally(FindingKind fault) {
        return tallies.computeIfAbsent(fault, unused -> new FindingCounter());
    }

    private Optional<PartitionProblem> compareSchema(SchemaSource source) {
        SchemaReading reading = SchemaReading.of(source, storage);
        if (reading instanceof SchemaReading.UnusableSchema bad) {
            return Optional.of(new PartitionProblem(bad.fault(), bad.problem()));
        }
        List<Column> own = ((SchemaReading.ValidSchema) reading).schema().columns();
        return readersColumns
                .map(columns -> ColumnComparison.fromAvro(own, columns))
                .filter(differences -> !differences.isEmpty())
                .map(differences -> new PartitionProblem(
                        FindingKind.PARTITION_DRIFT,
                        "from " + source.describe() + " to the table: " + ColumnComparison.describe(differences)));
    }

    /** If an Avro schema decides the columns, stored columns that lack later fields are normal after an evolution. */
    private Optional<PartitionProblem> compareColumns(List<Column> own, boolean schemaDecides) {
        List<ColumnDifference> differences = ColumnComparison.between(own, storedColumns);
        boolean onlyAdded = differences.stream().allMatch(it -> it.kind() == ColumnDifference.DifferenceKind.ADDED);
        if (own.isEmpty() || storedColumns.isEmpty() || differences.isEmpty() || (schemaDecides && onlyAdded)) {
            return Optional.empty();
        }
        return Optional.of(new PartitionProblem(
                schemaDecides || onlyAdded ? FindingKind.OLD_PARTITION_COLUMNS : FindingKind.PARTITION_DRIFT,
                "from its columns to the table's: " + ColumnComparison.describe(differences)));
    }

    void report(TableFindings notes, String among) {
        String again =
                "Bring each in line with ALTER TABLE ... PARTITION. Dropping and adding it again does that too, but"
                        + " deletes its files if the table is managed or marked for purging.";
        tallies.forEach((fault, tally) -> {
            String partitions = tally.counted("partition") + among;
            switch (fault) {
                case STORED_LITERAL ->
                    notes.addIfAny(
                            fault,
                            tally,
                            "A schema that the guard inlined has been stored in " + partitions
                                    + ". There, changes to the table's schema have no effect.",
                            "Run any ALTER TABLE ... PARTITION on each through the guard, which takes the literal out.");
                case PARTITION_DRIFT ->
                    notes.addIfAny(
                            fault,
                            tally,
                            "The table's schema differs from that of " + partitions
                                    + ". Engines may fail there, or read other values.",
                            "Make sure that the table's schema reads the files, or rewrite those. " + again);
                case OLD_PARTITION_COLUMNS ->
                    notes.addIfAny(
                            fault,
                            tally,
                            "The table's columns have changed, but not those of " + partitions
                                    + ". Readers that go by these miss the change, even in new files.",
                            again);
                default ->
                    notes.addIfAny(
                            fault,
                            tally,
                            "There is no readable schema for " + partitions + ".",
                            SchemaReading.remedyFor(fault));
            }
        });
    }
}
