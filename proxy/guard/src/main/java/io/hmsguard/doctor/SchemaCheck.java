package io.hmsguard.doctor;

import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.schema.ColumnDifference;
import io.hmsguard.schema.InlineMark;
import io.hmsguard.schema.InvalidSchemaException;
import io.hmsguard.schema.SchemaSource;
import io.hmsguard.schema.SchemaWarnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks an Avro table's own schema, as Hive finds it and as Impala does. */
record SchemaCheck(HiveTable table, TimedFileSystems storage, TableFindings notes) {
    private static final int WIDE = 50;
    private static final String FOR_IMPALA =
            "If Impala is to query it, publish a schema without these types, or rewrite the table as Parquet.";

    /** Returns the columns that Hive's readers see, or nothing if they cannot be known. */
    Optional<List<Column>> run() {
        if (!table.serde().equals(SchemaSource.SERDE)) {
            return Optional.of(table.columns());
        }
        checkStoredLiteral();
        Optional<SchemaSource> source = SchemaSource.of(table);
        Optional<List<Column>> columns = source.isPresent() ? checkSchema(source.get()) : checkColumnsAlone();
        columns.filter(all -> all.size() >= WIDE)
                .ifPresent(
                        all -> notes.add(
                                FindingKind.WIDE_AVRO,
                                "It has " + FindingCounter.counted(all.size(), "column")
                                        + " in Avro, so a query that names a few still reads and decodes them all.",
                                "Rewrite it, or its finished partitions, as Parquet or ORC, which read only the columns named."));
        return columns;
    }

    private void checkStoredLiteral() {
        if (Stream.of(table.parameter(SchemaSource.LITERAL_KEY), table.serdeParameter(SchemaSource.LITERAL_KEY))
                .flatMap(Optional::stream)
                .anyMatch(InlineMark::isIn)) {
            notes.add(
                    FindingKind.STORED_LITERAL,
                    "A schema that the guard inlined has been stored as avro.schema.literal, so changes to the schema"
                            + " file or its URL reach only those who read through the guard.",
                    "Run any ALTER TABLE on it through the guard, which takes the literal out. Find the client that"
                            + " reads through the guard and writes directly to the metastore, and stop inlining for it.");
        }
    }

    private Optional<List<Column>> checkColumnsAlone() {
        if (table.property(SchemaSource.URL_KEY).isPresent()) {
            notes.add(
                    FindingKind.MISSING_SCHEMA,
                    "Its avro.schema.url is \"none\" and it has no literal, which Hive takes for an error.",
                    "Set avro.schema.url to a schema file, or unset it so that the stored columns count.");
            return Optional.empty();
        }
        reportForImpala(table.columns().stream()
                .filter(column -> column.type().matches("(?is)\\s*(array|map|struct|uniontype)\\s*<.*"))
                .map(column -> "column \"" + column.name() + "\" has a complex type, so Impala refuses every scan")
                .toList());
        return Optional.of(table.columns());
    }

    private Optional<List<Column>> checkSchema(SchemaSource source) {
        Optional<AvroSchema> schema = read(source, "Its schema");
        schema.ifPresent(found -> {
            checkStrictly(source, found);
            checkStoredColumns(found);
        });
        SchemaSource impalas = SchemaSource.forImpala(table).orElse(source);
        Optional<AvroSchema> inImpala = impalas.equals(source)
                ? schema
                : read(impalas, "The schema in its SerDe parameters, which Impala takes,");
        List<String> obstacles = new ArrayList<>();
        if (SchemaReading.fileOf(impalas, storage)
                .filter(file -> file.scheme().equals("https"))
                .isPresent()) {
            obstacles.add("its URL is https, and Impala fetches only http and Hadoop paths");
        }
        inImpala.map(SchemaWarnings::unreadableByImpala).ifPresent(obstacles::addAll);
        reportForImpala(obstacles);
        if (schema.isPresent() && inImpala.isPresent()) {
            notes.addIfAny(
                    FindingKind.COLUMN_DRIFT,
                    FindingCounter.of(ColumnDifference.withoutShifts(ColumnComparison.between(
                            schema.get().columns(), inImpala.get().columns()))),
                    "Hive takes its schema from " + source.describe() + " and Impala from " + impalas.describe()
                            + ", which has other columns.",
                    "Keep one avro.schema.url or avro.schema.literal, in the table's or the SerDe's parameters.");
        }
        return schema.map(AvroSchema::columns);
    }

    private Optional<AvroSchema> read(SchemaSource source, String subject) {
        SchemaReading reading = SchemaReading.of(source, storage);
        if (reading instanceof SchemaReading.UnusableSchema bad) {
            report(subject, bad);
        }
        return reading instanceof SchemaReading.ValidSchema good ? Optional.of(good.schema()) : Optional.empty();
    }

    private void report(String subject, SchemaReading.UnusableSchema bad) {
        String verdict = bad.fault() == FindingKind.NOT_EXAMINED ? " could not be read: " : " cannot be used: ";
        String stop = bad.problem().endsWith("?") || bad.problem().endsWith(".") ? "" : ".";
        notes.add(bad.fault(), subject + verdict + bad.problem() + stop, bad.remedy());
    }

    private void checkStrictly(SchemaSource source, AvroSchema schema) {
        try {
            schema.checkStrictly(table.keys());
        } catch (InvalidSchemaException e) {
            report("Its schema", SchemaReading.invalid(source, e));
        }
    }

    /** Hive may store no columns at all for a table that has a schema. */
    private void checkStoredColumns(AvroSchema schema) {
        if (!table.columns().isEmpty()) {
            notes.addIfAny(
                    FindingKind.COLUMN_DRIFT,
                    FindingCounter.of(ColumnDifference.withoutShifts(
                            ColumnComparison.fromAvro(table.columns(), schema.columns()))),
                    "Its schema differs from the columns in the metastore, so tools that go by those see another table.",
                    SchemaSource.urlOf(table).isPresent()
                            ? "Give the table's current schema file to hms-guard schema publish. That brings the stored"
                                    + " columns in line, or says why it cannot."
                            : "In Hive 3 or later, run ALTER TABLE ... UPDATE COLUMNS.");
        }
    }

    private void reportForImpala(List<String> obstacles) {
        notes.addIfAny(
                FindingKind.UNREADABLE_BY_IMPALA, FindingCounter.of(obstacles), "Impala cannot read it.", FOR_IMPALA);
    }
}
