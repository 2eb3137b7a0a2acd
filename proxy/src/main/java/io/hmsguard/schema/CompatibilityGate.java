package io.hmsguard.schema;

import com.google.common.base.Ticker;
import com.google.common.collect.Iterables;
import io.hmsguard.config.Compatibility;
import io.hmsguard.config.Values;
import io.hmsguard.incident.Cause;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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

    /** A table's versions, oldest first, and the schema that it has now, if that is known. */
    private record Past(List<Evolution.Earlier> versions, List<Evolution.Earlier> live) {
        static final Past NONE = new Past(List.of(), List.of());

        boolean holds(AvroSchema schema) {
            return Stream.concat(versions.stream(), live.stream())
                    .anyMatch(version -> version.schema().equals(schema));
        }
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
            Past past = stored == null ? Past.NONE : pastOf(name, stored, storedSource);
            if (!past.holds(schema)) {
                schema.checkStrictly(next.keys());
            }
            return demanded -> objectTo(schema, past, demanded);
        } catch (InvalidSchemaException e) {
            String subject =
                    source instanceof SchemaSource.Url ? "the schema at " + source.describe() : "the schema literal";
            String ending = e.problem().endsWith("?") ? "" : ".";
            Objection objection = new Objection(
                    Cause.INVALID_SCHEMA, subject + " " + e.problem() + ending + " Correct it, and try again.");
            return demanded -> Optional.of(objection);
        }
    }

    /** Nothing if the table is broken, since then any valid schema repairs it. */
    private Past pastOf(TableName name, HiveTable stored, Optional<SchemaSource> source) {
        Optional<AvroSchema> current;
        try {
            current = source.isEmpty() ? Optional.empty() : read(source.get());
        } catch (InvalidSchemaException broken) {
            return Past.NONE;
        }
        current.ifPresent(schema -> history.observe(
                new SchemaHistory.Observation(name, stored.createTime(), source.orElseThrow(), schema, "")));
        List<Evolution.Earlier> live = current.stream()
                .map(schema -> new Evolution.Earlier("the current schema", schema))
                .toList();
        try {
            List<Evolution.Earlier> versions = SchemaVersion.baseline(history.of(name).stream()
                    .filter(version -> version.isOfTableCreatedAt(stored.createTime()))
                    .toList());
            if (versions.isEmpty() && live.isEmpty()) {
                log.warn("The new schema of " + name
                        + " is checked only for being valid: the guard knows no earlier one");
            }
            return new Past(versions.isEmpty() ? live : versions, live);
        } catch (IOException e) {
            log.warn("The new schema of " + name + " is checked against the current one only: " + e.getMessage());
            return new Past(live, live);
        }
    }

    /** After an incompatible overwrite, a table may go back, keep what it has, or go on from that. */
    private static Optional<Objection> objectTo(AvroSchema schema, Past past, Compatibility demanded) {
        boolean unchanged =
                past.live.stream().anyMatch(current -> current.schema().equals(schema));
        boolean followsLive = !past.live.isEmpty()
                && demanded != demanded.transitive()
                && Evolution.problems(schema, past.live, demanded).isEmpty();
        boolean goesBack = !past.versions.isEmpty()
                && past.versions.get(past.versions.size() - 1).schema().equals(schema);
        List<String> problems =
                unchanged || followsLive || goesBack ? List.of() : Evolution.problems(schema, past.versions, demanded);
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
        if (state != null && !state.problem().isEmpty() && !state.equals(CachedSchema.State.OUTSIDE)) {
            throw new InvalidSchemaException(state.problem());
        }
        return Optional.ofNullable(state).map(CachedSchema.State::schema);
    }
}
