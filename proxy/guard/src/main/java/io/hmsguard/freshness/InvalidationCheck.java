package io.hmsguard.freshness;

import io.hmsguard.impala.ErrorCause;
import io.hmsguard.impala.ImpalaException;
import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.SchemaFeature;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides whether to invalidate a table that keeps failing to load. Only INVALIDATE clears the failure of a table's
 * first load. But a loaded table gives the same errors when a reload fails, and still answers queries, which it would
 * not after INVALIDATE while the cause lasts.
 */
record InvalidationCheck(CatalogConnector metastore, SchemaFeature schemas, StatementSender sender) {
    /** The keys are empty if the table cannot be refreshed by partition. */
    boolean mayHelp(TableName table, List<Column> keys, ImpalaStatement failed, ImpalaException error)
            throws IOException {
        boolean namesSchema = error.says("Avro schema", "avro.schema", "SchemaParseException");
        if (!sourcesAreReadable(table, namesSchema)) {
            return false;
        }
        boolean ofFilesOrSchema = failed.kind() == ImpalaStatement.StatementKind.REFRESH_PARTITION
                || namesSchema
                || error.says("file and block metadata");
        // Refreshing one partition fails only if the table or that partition does, and the null one seldom exists.
        ImpalaStatement probe = ImpalaStatement.refresh(
                        table, keys, Collections.nCopies(keys.size(), PartitionNames.NULL_VALUE))
                .orElse(null);
        if (ofFilesOrSchema && probe != null) {
            Optional<ImpalaException> answer = sender.send(table, probe, Stream.of(RefreshCause.PROBE), handle -> {});
            return answer.isPresent() && isOfWholeTable(probe, answer.get());
        }
        return !error.says("Refreshing file and block metadata"); // A first load says "Loading".
    }

    /** The null partition may be the very one whose files cannot be listed. */
    private static boolean isOfWholeTable(ImpalaStatement probe, ImpalaException error) {
        return ErrorCause.of(probe, error) != ErrorCause.OTHER && !error.says("Refreshing file and block metadata");
    }

    /** Returns whether the metastore answers for the table and its schema is sound. */
    private boolean sourcesAreReadable(TableName table, boolean namesSchema) {
        try {
            return metastore.call(catalogClient -> {
                Optional<HiveTable> found = catalogClient.table(table);
                return found.isPresent() ? schemaIsSound(found.get(), namesSchema) : catalogClient.lacks(table);
            });
        } catch (IOException e) {
            return false;
        }
    }

    /** A schema that the guard cannot check counts as failing if Impala's error names it. */
    private boolean schemaIsSound(HiveTable table, boolean namesSchema) {
        HiveTable forImpala = ImpalaView.withItsSchema(table);
        schemas.reread(forImpala);
        return schemas.cacheEntryOf(forImpala)
                .map(entry -> entry.state())
                .map(file -> file.schema() != null && file.problem().isEmpty())
                .orElse(!namesSchema);
    }
}
