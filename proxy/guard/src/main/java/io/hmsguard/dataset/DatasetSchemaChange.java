package io.hmsguard.dataset;

import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.schema.Compatibility;
import io.hmsguard.schema.CompatibilityReport;
import io.hmsguard.schema.FirstVersion;
import io.hmsguard.schema.InvalidSchemaException;
import io.hmsguard.schema.SchemaPublisher;
import io.hmsguard.schema.SchemaSource;
import io.hmsguard.schema.SchemaVersion;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Plans how a table gets the declared schema or columns. The history is what a guard has recorded of the table. */
record DatasetSchemaChange(
        Dataset dataset,
        DatasetTableClient store,
        HadoopFileSystems hadoop,
        Compatibility demanded,
        List<SchemaVersion> history,
        PartitionColumns partitions,
        DatasetPlan plan) {
    /** The name starts with a dot, because that is a hidden prefix that Impala skips too. */
    private static final String DEFAULT_FOLDER = ".schemas";

    /** Adds the steps that write the first schema, and returns the table to create after them. */
    HiveTable start(HiveTable draft) throws IOException {
        AvroSchema schema = avroSchema().orElse(null);
        return schema == null ? draft : DatasetTable.withSchemaAt(firstVersion(schema, draft), draft);
    }

    void evolve(HiveTable table) throws IOException {
        AvroSchema schema = avroSchema().orElse(null);
        SchemaSource source = SchemaSource.of(table).orElse(null);
        if (schema == null) {
            changeColumns(table, source != null);
        } else if (source instanceof SchemaSource.Url url) {
            publish(schema, url);
        } else if (!(source instanceof SchemaSource.SchemaLiteral literal && holds(literal, schema))) {
            if (source == null) {
                plan.include(ColumnEvolution.assess(table.columns(), dataset.columns(), dataset.storage(), demanded));
            }
            point(table, firstVersion(schema, table));
        }
    }

    private void point(HiveTable table, Location file) throws IOException {
        DatasetTable definition = new DatasetTable(dataset);
        Optional<String> objection = store.objectionToColumns(table, definition.withColumns(table));
        objection.ifPresent(reason ->
                plan.warn("The stored columns are left as they are, and engines go by the schema: " + reason + "."));
        plan.add(
                "point " + dataset.table() + " to " + file,
                () -> store.alterColumns(now ->
                        DatasetTable.withSchemaAt(file, objection.isEmpty() ? definition.withColumns(now) : now)));
    }

    /** Returns empty unless the format is Avro, since for other formats a schema only supplies the columns. */
    private Optional<AvroSchema> avroSchema() {
        return Optional.ofNullable(dataset.schema())
                .filter(schema -> dataset.storage().is(StorageFormat.Format.AVRO));
    }

    private Location firstVersion(AvroSchema schema, HiveTable table) throws IOException {
        Location folder = dataset.schemaFolder() != null
                ? dataset.schemaFolder()
                : dataset.location().child(DEFAULT_FOLDER);
        FirstVersion version = FirstVersion.in(hadoop.qualify(folder), schema, table, demanded, hadoop);
        plan.include(version.assessment());
        if (!version.isWritten()) {
            plan.add("write the schema to " + version.file(), () -> version.write(hadoop));
        }
        return version.file();
    }

    private void publish(AvroSchema schema, SchemaSource.Url current) throws IOException {
        SchemaPublisher.PublishResult preview = publish(schema, true);
        plan.include(preview.assessment());
        Optional<Location> file = locate(current.text());
        if (preview.status() == SchemaPublisher.PublishStatus.WOULD_PUBLISH) {
            plan.add(
                    "publish the schema as " + preview.url(),
                    () -> plan.include(publish(schema, false).assessment()));
        } else if (preview.status() == SchemaPublisher.PublishStatus.UNCHANGED
                && !locate(preview.url()).equals(file)) {
            plan.warn("The schema is an earlier version, " + preview.url() + ". The table keeps " + current.describe()
                    + ", which newer files may need.");
        }
        Location declared = dataset.schemaFolder();
        if (declared != null && !file.map(Location::parent).equals(Optional.of(hadoop.qualify(declared)))) {
            plan.warn("schema-folder has no effect: versions stay beside the table's " + current.describe()
                    + ". To move them, copy the folder and set avro.schema.url.");
        }
    }

    private SchemaPublisher.PublishResult publish(AvroSchema schema, boolean dryRun) throws IOException {
        try {
            return new SchemaPublisher(store.metastore(), dataset.table(), hadoop, demanded, history)
                    .publish(schema, false, dryRun);
        } catch (InvalidSchemaException e) {
            return SchemaPublisher.PublishResult.refused(CompatibilityReport.invalid(e));
        }
    }

    private void changeColumns(HiveTable table, boolean hasAvroSchema) throws IOException {
        DatasetTable definition = new DatasetTable(dataset);
        if (definition.withColumns(table).columns().equals(ColumnEvolution.normalised(table.columns()))) {
            if (PartitionColumns.areBehind(table)) {
                partitions.addTo(plan);
            }
            return;
        }
        if (hasAvroSchema) {
            plan.refuse(
                    dataset.table() + " takes its columns from an Avro schema. Declare that, in place of \"columns\".");
        } else if (table.parameter("spark.sql.sources.provider").isPresent()) {
            plan.refuse("Spark keeps its own copy of the columns of " + dataset.table()
                    + ", and would not see new ones. Change them in Spark.");
        } else {
            CompatibilityReport assessment =
                    ColumnEvolution.assess(table.columns(), dataset.columns(), dataset.storage(), demanded);
            plan.include(assessment);
            Optional<String> objection = assessment.isSafe()
                    ? store.objectionToColumns(table, definition.withColumns(table))
                    : Optional.empty();
            if (objection.isPresent()) {
                plan.refuse("To change the columns of " + dataset.table() + ", " + objection.get()
                        + ". Run \"dataset truncate\", which keeps the files, and apply again.");
            }
            boolean reachesPartitions =
                    !assessment.differences().isEmpty() && !table.keys().isEmpty();
            plan.add(
                    "change the columns of " + dataset.table(),
                    () -> store.alterColumns(now ->
                            definition.withColumns(reachesPartitions ? PartitionColumns.markedAsBehind(now) : now)));
            if (reachesPartitions || PartitionColumns.areBehind(table)) {
                partitions.addTo(plan);
            }
        }
    }

    private Optional<Location> locate(String url) {
        return Location.parse(url).map(hadoop::qualify);
    }

    private static boolean holds(SchemaSource.SchemaLiteral literal, AvroSchema schema) {
        try {
            return AvroSchema.parse(literal.text()).equals(schema);
        } catch (InvalidSchemaException broken) {
            return false;
        }
    }
}
