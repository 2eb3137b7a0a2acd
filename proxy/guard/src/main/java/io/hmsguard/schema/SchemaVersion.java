package io.hmsguard.schema;

import io.hmsguard.metastore.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One entry in a table's schema history.
 *
 * @param source the URL, or that it is a literal
 * @param user who made the change, if it passed through the guard; else empty
 * @param problem why it is incompatible, if it arrived without passing the gate and is; else empty
 */
public record SchemaVersion(
        TableName table,
        int number,
        long tableCreated,
        Instant seenAt,
        Origin origin,
        String source,
        String user,
        String problem,
        String json) {
    /** How the table came to have it. */
    public enum Origin {
        FIRST_SEEN,
        CHANGED,
        /** The file at an unchanged URL was replaced. */
        OVERWRITTEN
    }

    /** Empty if this guard's limits are tighter than those of the one that stored it. */
    public Optional<AvroSchema> schema() {
        try {
            return Optional.of(AvroSchema.parse(json));
        } catch (InvalidSchemaException e) {
            return Optional.empty();
        }
    }

    /** What a next version is judged against. An incompatible overwrite is a mistake to undo, so it does not count. */
    public static List<SchemaEvolution.EarlierSchema> baseline(List<SchemaVersion> history) {
        return history.stream()
                .filter(version -> version.problem.isEmpty() || version.origin != Origin.OVERWRITTEN)
                .flatMap(version -> version
                        .schema()
                        .map(schema -> new SchemaEvolution.EarlierSchema("version " + version.number, schema))
                        .stream())
                .toList();
    }

    /** False if it belongs to an earlier table of the same name. A time of 0 is unknown. */
    boolean isOfTableCreatedAt(long created) {
        return tableCreated == 0 || created == 0 || tableCreated == created;
    }
}
