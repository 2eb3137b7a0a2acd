package io.hmsguard.schema;

import com.google.common.collect.Lists;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.javalin.http.NotFoundResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the page of one table's schema shows. The versions come newest first. */
public record SchemaHistoryView(
        TableName table,
        List<VersionChange> versions,
        List<Column> columns,
        String json,
        @Nullable CachedSchema file) {
    /** A version, and how it differs from the one before. */
    public record VersionChange(SchemaVersion version, List<ColumnDifference> differences, boolean first) {}

    static SchemaHistoryView read(SchemaFeature schemas, StateStore store, TableName table) throws StoreException {
        List<VersionChange> versions = new ArrayList<>();
        List<Column> columns = List.of();
        String json = "";
        for (SchemaVersion version : store.read(handle -> VersionTable.historyOf(handle, table))) {
            Optional<AvroSchema> schema = version.schema();
            List<Column> next = schema.map(AvroSchema::columns).orElse(columns);
            versions.add(new VersionChange(
                    version,
                    versions.isEmpty() ? List.of() : ColumnDifference.between(columns, next),
                    versions.isEmpty()));
            columns = next;
            json = schema.map(AvroSchema::prettyJson).orElse(version.json());
        }
        if (versions.isEmpty()) {
            throw new NotFoundResponse("The guard has seen no Avro schema of " + table + ".");
        }
        return new SchemaHistoryView(
                table,
                Lists.reverse(versions),
                columns,
                json,
                schemas.fileOf(table).orElse(null));
    }
}
