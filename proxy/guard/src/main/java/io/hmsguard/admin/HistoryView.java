package io.hmsguard.admin;

import com.google.common.collect.Lists;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.schema.CachedSchema;
import io.hmsguard.schema.ColumnDifference;
import io.hmsguard.schema.SchemaVersion;
import io.hmsguard.schema.VersionTable;
import io.hmsguard.store.StoreException;
import io.javalin.http.NotFoundResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the page of one table's schema shows. The steps come newest first. */
public record HistoryView(
        TableName table,
        List<Step> steps,
        List<Column> columns,
        String json,
        @Nullable CachedSchema file) {
    /** A version, and how it differs from the one before. */
    public record Step(SchemaVersion version, List<ColumnDifference> differences, boolean first) {}

    static HistoryView read(Sources sources, TableName table) throws StoreException {
        List<Step> steps = new ArrayList<>();
        List<Column> columns = List.of();
        String json = "";
        for (SchemaVersion version : sources.store().read(handle -> VersionTable.historyOf(handle, table))) {
            Optional<AvroSchema> schema = version.schema();
            List<Column> next = schema.map(AvroSchema::columns).orElse(columns);
            steps.add(new Step(
                    version, steps.isEmpty() ? List.of() : ColumnDifference.between(columns, next), steps.isEmpty()));
            columns = next;
            json = schema.map(AvroSchema::prettyJson).orElse(version.json());
        }
        if (steps.isEmpty()) {
            throw new NotFoundResponse("The guard has seen no Avro schema of " + table + ".");
        }
        return new HistoryView(
                table,
                Lists.reverse(steps),
                columns,
                json,
                sources.schemas().fileOf(table).orElse(null));
    }
}
