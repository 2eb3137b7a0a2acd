package io.hmsguard.schema;

import com.google.common.base.Ticker;
import com.google.common.collect.Iterables;
import io.hmsguard.config.Compatibility;
import io.hmsguard.config.Values;
import io.hmsguard.incident.Cause;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.store.StoreException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides whether a table may be given a schema. */
final class CompatibilityGate {
    /** Why not. The reason follows the table's name in a refusal. */
    record Objection(Cause cause, String reason) {}

    /** A change, ready to be judged by any number of rules. */
    interface Change {
        Change HARMLESS = demanded -> Optional.empty();

        Optional<Objection> judge(Compatibility demanded);
    }

    private static final int PROBLEMS_SHOWN = 3;

    private final SchemaCache cache;
    private final SchemaHistory history;
    private final ThrottledLog log;

    CompatibilityGate(SchemaCache cache, SchemaHistory history, Ticker ticker) {
        this.cache = cache;
        this.history = history;
        this.log = new ThrottledLog(CompatibilityGate.class, ticker);
    }

    /** The stored table is null for a create. */
    Change examine(TableName name, @Nullable HiveTable stored, HiveTable next, SchemaSource source) {
        Optional<SchemaSource> storedSource = Optional.ofNullable(stored).flatMap(SchemaSource::of);
        if (storedSource.equals(Optional.of(source))) {
            return Change.HARMLESS; // any other ALTER must work on a broken table too
        }
        try {
            AvroSchema schema = read(source).orElse(null);
            if (schema == null) {
                log.warn("The new schema of " + name + " is not checked: it is at " + source.describe()
                        + ", outside schemas.roots");
                return Change.HARMLESS;
            }
            Optional<List<Evolution.Earlier>> earlier = stored == null || storedSource.isEmpty()
                    ? Optional.empty()
                    : earlierVersions(name, stored, storedSource.get());
            if (earlier.orElse(List.of()).stream()
                    .noneMatch(version -> version.schema().equals(schema))) {
                schema.checkStrictly(next.keys());
            }
            return demanded -> objectTo(schema, earlier.orElse(List.of()), demanded);
        } catch (InvalidSchemaException e) {
            String subject =
                    source instanceof SchemaSource.Url ? "the schema at " + source.describe() : "the schema literal";
            String ending = e.problem().endsWith("?") ? "" : ".";
            Objection objection = new Objection(
                    Cause.INVALID_SCHEMA, subject + " " + e.problem() + ending + " Correct it, and try again.");
            return demanded -> Optional.of(objection);
        }
    }

    /** Oldest first. Empty if the table is broken, since then any valid schema repairs it. */
    private Optional<List<Evolution.Earlier>> earlierVersions(TableName name, HiveTable stored, SchemaSource source) {
        Optional<AvroSchema> current;
        try {
            current = read(source);
        } catch (InvalidSchemaException broken) {
            return Optional.empty();
        }
        current.ifPresent(schema ->
                history.observe(new SchemaHistory.Observation(name, stored.createTime(), source, schema, "")));
        try {
            return Optional.of(SchemaVersion.baseline(history.of(name).stream()
                    .filter(version -> version.isOfTableCreatedAt(stored.createTime()))
                    .toList()));
        } catch (StoreException e) {
            log.warn("The new schema of " + name + " is checked against the current one only: " + e.getMessage());
            return current.map(schema -> List.of(new Evolution.Earlier("the current schema", schema)));
        }
    }

    private static Optional<Objection> objectTo(
            AvroSchema schema, List<Evolution.Earlier> earlier, Compatibility demanded) {
        boolean unchanged =
                !earlier.isEmpty() && earlier.get(earlier.size() - 1).schema().equals(schema);
        List<String> problems = unchanged ? List.of() : Evolution.problems(schema, earlier, demanded);
        String more = problems.size() > PROBLEMS_SHOWN
                ? " And " + (problems.size() - PROBLEMS_SHOWN) + " more, which \"hms-guard schema check\" lists."
                : "";
        return problems.isEmpty()
                ? Optional.empty()
                : Optional.of(new Objection(
                        Cause.INCOMPATIBLE_SCHEMA,
                        "the new schema is not " + Values.format(demanded) + " compatible. "
                                + String.join(" ", Iterables.limit(problems, PROBLEMS_SHOWN)) + more));
    }

    /** As it is now, not as it is cached. Empty for a URL outside the roots. */
    private Optional<AvroSchema> read(SchemaSource source) throws InvalidSchemaException {
        if (source instanceof SchemaSource.Literal literal) {
            return Optional.of(AvroSchema.parse(literal.text()));
        }
        CachedSchema.State state =
                cache.find((SchemaSource.Url) source).map(cache::readNow).orElse(null);
        if (state != null && !state.problem().isEmpty()) {
            throw new InvalidSchemaException(state.problem());
        }
        return Optional.ofNullable(state).map(CachedSchema.State::schema);
    }
}
