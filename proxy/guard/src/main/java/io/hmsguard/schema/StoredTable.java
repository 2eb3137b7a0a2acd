package io.hmsguard.schema;

import io.hmsguard.metastore.ColumnChange;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableName;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** An Avro table in the metastore, as a publisher reads and changes it. */
record StoredTable(MetastoreClient metastore, TableName name) {
    /** Hive 4's expected_parameter_key is not used, because it fails on databases that keep parameters as CLOBs. */
    private static final Struct CONTEXT = Struct.EMPTY.withMapEntry(1, "DO_NOT_UPDATE_STATS", "true");

    /** Returns the table as it is stored, even if it is read through a guard that inlines. */
    HiveTable read() throws IOException {
        HiveTable table;
        try {
            table = new HiveTable(InlinedSchemaRemover.cleanTable(metastore.table(name.toRef())));
        } catch (MetastoreError e) {
            throw new IOException("cannot read " + name + ": " + e.getMessage(), e);
        }
        if (!table.serde().equals(SchemaSource.SERDE)) {
            throw new IOException(name + " is not an Avro table: its SerDe is " + table.serde());
        }
        return table;
    }

    /**
     * Sets the URL and the columns in one call. The old columns stay, with a note, if the change is rejected or too
     * costly.
     */
    void repoint(HiveTable table, String url, AvroSchema schema, Consumer<String> notes) throws IOException {
        Struct repointed = table.struct();

        if (table.parameter(SchemaSource.URL_KEY).isPresent()) {
            repointed = repointed.withMapEntry(HiveTable.PARAMETERS, SchemaSource.URL_KEY, url);
        }
        if (table.serdeParameter(SchemaSource.URL_KEY).isPresent()) {
            repointed = repointed.editAt(
                    List.of(HiveTable.STORAGE, HiveTable.SERDE),
                    serde -> serde.withMapEntry(HiveTable.SERDE_PARAMETERS, SchemaSource.URL_KEY, url));
        }
        Optional<String> objection = alterColumns(table, new HiveTable(repointed).withColumns(schema.columns()));
        if (objection.isPresent()) {
            metastore.alterTable(name.toRef(), repointed, CONTEXT);
            notes.accept("The stored columns are left as they were, and engines go by the schema: " + objection.get());
        }
    }

    /** Sets only the columns. Returns why they stay as they are, if they do. */
    Optional<String> alignColumns(HiveTable table, AvroSchema schema) throws IOException {
        return alterColumns(table, table.withColumns(schema.columns()));
    }

    /** Returns the objection to the columns, if there is one. */
    private Optional<String> alterColumns(HiveTable table, HiveTable aligned) throws IOException {
        Optional<String> tooCostly = new ColumnChange(name.toRef(), table, aligned).objection(metastore);
        if (tooCostly.isPresent()) {
            return tooCostly;
        }
        metastore.skipColumnTypeCheck(); // The metastore compares types by position, which means nothing for Avro.
        try {
            metastore.alterTable(name.toRef(), aligned.struct(), CONTEXT);
            return Optional.empty();
        } catch (MetastoreError e) {
            if (!String.valueOf(e.getMessage())
                    .matches("(?s).*(types incompatible with the existing columns|Invalid column).*")) {
                throw e;
            }
            return Optional.of("the metastore said: " + e.getMessage());
        }
    }

    /** Returns whether the metastore refused only because someone else was changing the table. */
    static boolean isRace(MetastoreError refusal) {
        return !String.valueOf(refusal.getMessage()).startsWith("hms-guard:")
                && String.valueOf(refusal.getMessage())
                        .matches(
                                "(?si).*(concurrent update|duplicate (key|entry)|unique constraint|deadlock (detected|found)|lock could not be obtained|could not serialize).*");
    }
}
