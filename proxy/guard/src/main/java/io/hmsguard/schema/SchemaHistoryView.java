package io.hmsguard.schema;

import com.google.common.collect.Lists;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.javalin.http.NotFoundResponse;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the page of one table's schema shows. The versions come newest first. */
public record SchemaHistoryView(
        TableName table,
        boolean dropped,
        List<VersionChange> versions,
        List<Column> columns,
        String json,
        @Nullable CachedSchema file) {
    /** A version, and how it differs from the one before. */
    public record VersionChange(SchemaVersion version, List<ColumnDifference> differences, boolean first) {}

    static SchemaHistoryView read(SchemaFeature schemas, StateStore store, TableName table) throws StoreException {
        List<VersionChange> versions = new ArrayList<>();
        AvroSchema newest = null;
        String json = "";
        for (SchemaVersion version : store.read(handle -> VersionTable.historyOf(handle, table))) {
            AvroSchema schema = version.schema().orElse(null);
            versions.add(new VersionChange(
                    version,
                    newest == null || schema == null ? List.of() : FieldDifferences.between(newest, schema),
                    newest == null || schema == null));
            newest = schema == null ? newest : schema;
            json = schema == null ? version.json() : schema.prettyJson();
        }
        CachedSchema file = schemas.fileOf(table).orElse(null);
        if (versions.isEmpty() && file == null) {
            throw new NotFoundResponse("The guard has seen no Avro schema of " + table + ".");
        }
        return new SchemaHistoryView(
                table,
                store.read(handle -> SchemaTableRows.isDropped(handle, table)),
                Lists.reverse(versions),
                newest == null ? List.of() : newest.columns(),
                json,
                file);
    }
}
