package io.hmsguard.schema;

import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.SchemaEvolution.EarlierSchema;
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
    /** How the table got the version. */
    public enum Origin {
        FIRST_SEEN,
        CHANGED,
        /** The file at an unchanged URL was replaced. */
        OVERWRITTEN
    }

    /** Returns empty if this guard's limits are tighter than those of the guard that stored the version. */
    public Optional<AvroSchema> schema() {
        try {
            return Optional.of(AvroSchema.parse(json));
        } catch (InvalidSchemaException e) {
            return Optional.empty();
        }
    }

    /**
     * Returns the versions that a new one is checked against. An incompatible overwrite is left out, as a mistake to
     * undo.
     */
    public static List<EarlierSchema> baseline(List<SchemaVersion> history) {
        return history.stream()
                .filter(version -> version.problem.isEmpty() || version.origin != Origin.OVERWRITTEN)
                .flatMap(version ->
                        version.schema().map(schema -> new EarlierSchema("version " + version.number, schema)).stream())
                .toList();
    }

    /** Returns false if the version belongs to an earlier table of the same name. A time of 0 means unknown. */
    boolean isOfTableCreatedAt(long created) {
        return tableCreated == 0 || created == 0 || tableCreated == created;
    }
}
