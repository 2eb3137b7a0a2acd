package io.hmsguard.schema;

import com.google.common.base.Ticker;
import com.google.common.collect.Iterables;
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

/** Decides whether a table may be given a schema. What it cannot find out, it does not take to be harmless. */
final class CompatibilityGate {
    /** Why not. The reason follows the table's name in a refusal. */
    record Objection(Cause cause, String reason) {
        static Objection tryAgain(String obstacle) {
            return new Objection(Cause.INVALID_SCHEMA, "it cannot be checked now, since " + obstacle + ". Try again.");
        }
    }

    /** A change, ready to be judged by any number of rules. */
    interface Change {
        Change HARMLESS = demanded -> Optional.empty();

        static Change refused(Objection objection) {
            return demanded -> Optional.of(objection);
        }

        Optional<Objection> judge(Compatibility demanded);
    }

    /**
     * What a table has had.
     *
     * @param versions oldest first
     * @param live the schema that it has now, if that is known
     * @param gap why the versions may not be all; empty if they are
     */
    private record Past(List<SchemaEvolution.Earlier> versions, List<SchemaEvolution.Earlier> live, String gap) {
        static final Past NONE = new Past(List.of(), List.of(), "");

        List<SchemaEvolution.Earlier> all() {
            return Stream.concat(versions.stream(), live.stream()).toList();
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

    /** The stored table is null for a create. It is transitive if any rule that will judge it is. */
    Change examine(
            TableName name, @Nullable HiveTable stored, HiveTable next, SchemaSource source, boolean transitive) {
        Optional<SchemaSource> storedSource = Optional.ofNullable(stored).flatMap(SchemaSource::of);
        if (storedSource.equals(Optional.of(source))) {
            return Change.HARMLESS; // any other ALTER must work on a broken table too
        }
        try {
            AvroSchema schema = readNew(source).orElse(null);
            if (schema == null) {
                log.warn("The new schema of " + name + " is not checked: it is at " + source.describe()
                        + ", outside schemas.roots");
                return Change.HARMLESS;
            }
            Past past = stored == null ? Past.NONE : pastOf(name, stored, storedSource.orElse(null), transitive);
            if (past.all().stream().noneMatch(version -> version.schema().equals(schema))) {
                schema.checkColumns(next.keys());
            }
            schema.checkAfter(past.all());
            return demanded -> objectTo(schema, past, demanded);
        } catch (InvalidSchemaException e) {
            String subject =
                    source instanceof SchemaSource.Url ? "the schema at " + source.describe() : "the schema literal";
            String ending = e.problem().endsWith("?") ? "" : ".";
            return Change.refused(new Objection(
                    Cause.INVALID_SCHEMA, subject + " " + e.problem() + ending + " Correct it, and try again."));
        } catch (IOException e) {
            return Change.refused(Objection.tryAgain(String.valueOf(e.getMessage())));
        }
    }

    /** Nothing if its schema was read and is invalid, since then any valid one repairs it. */
    private Past pastOf(TableName name, HiveTable stored, @Nullable SchemaSource source, boolean transitive)
            throws IOException {
        CachedSchema.State current = source == null ? CachedSchema.State.OUTSIDE : read(source);
        if (current.invalid()) {
            return Past.NONE;
        }
        // For a file that is away, this is what it last held.
        AvroSchema schema = current.schema();
        boolean noted = source == null
                || schema == null
                || current.isUnreachable()
                || history.observe(new SchemaHistory.Observation(name, stored.createTime(), source, schema, ""));
        List<SchemaEvolution.Earlier> live =
                schema == null ? List.of() : List.of(new SchemaEvolution.Earlier("the current schema", schema));
        List<SchemaVersion> recorded;
        try {
            recorded = history.of(name, transitive || live.isEmpty()).stream()
                    .filter(version -> version.isOfTableCreatedAt(stored.createTime()))
                    .toList();
        } catch (IOException e) {
            String gap = "the table's earlier versions are not at hand: " + e.getMessage();
            if (live.isEmpty()) {
                throw new IOException(gap, e);
            }
            return new Past(live, live, gap);
        }
        if (source != null && live.isEmpty() && current.isUnreachable() && !endsWith(recorded, source)) {
            throw new IOException("the current schema at " + source.describe() + " " + current.problem()
                    + " (if it is lost for good, restore it, or exempt the table by a rule)");
        }
        List<SchemaEvolution.Earlier> versions = SchemaVersion.baseline(recorded);
        if (versions.isEmpty() && live.isEmpty()) {
            log.warn("The new schema of " + name + " is checked only for being valid: the guard knows no earlier one");
        }
        boolean lacksLive = !noted || source == null || !endsWith(recorded, source);
        return new Past(lacksLive ? new Past(versions, live, "").all() : versions, live, "");
    }

    private static boolean endsWith(List<SchemaVersion> recorded, SchemaSource source) {
        return !recorded.isEmpty() && recorded.get(recorded.size() - 1).source().equals(source.describe());
    }

    /** After an incompatible overwrite, a table may go back, keep what it has, or go on from that. */
    private static Optional<Objection> objectTo(AvroSchema schema, Past past, Compatibility demanded) {
        boolean transitive = demanded == demanded.transitive();
        boolean unchanged =
                past.live.stream().anyMatch(current -> current.schema().equals(schema));
        boolean followsLive = !past.live.isEmpty()
                && !transitive
                && SchemaEvolution.problems(schema, past.live, demanded).isEmpty();
        boolean goesBack = !past.versions.isEmpty()
                && past.versions.get(past.versions.size() - 1).schema().equals(schema);
        if (unchanged || followsLive || goesBack) {
            return Optional.empty();
        }
        List<String> problems = SchemaEvolution.problems(schema, past.versions, demanded);
        if (problems.isEmpty()) {
            return past.gap.isEmpty() ? Optional.empty() : Optional.of(Objection.tryAgain(past.gap));
        }
        String more = problems.size() > PROBLEMS_SHOWN
                ? " And " + (problems.size() - PROBLEMS_SHOWN) + " more, which \"hms-guard schema check\" lists."
                : "";
        return Optional.of(new Objection(
                Cause.INCOMPATIBLE_SCHEMA,
                "the new schema is not " + Values.format(demanded) + " compatible. "
                        + String.join(" ", Iterables.limit(problems, PROBLEMS_SHOWN)) + more));
    }

    /** Empty for a URL outside the roots. */
    private Optional<AvroSchema> readNew(SchemaSource source) throws InvalidSchemaException {
        if (source instanceof SchemaSource.Url url) {
            demandNoObjection(EngineUrls.objectionTo(url.text()));
        }
        CachedSchema.State state = read(source);
        if (state.invalid() || state.isUnreachable()) {
            throw new InvalidSchemaException(state.problem());
        } else if (source instanceof SchemaSource.Url url && state.schema() != null) {
            demandNoObjection(cache.staleChecksumOf(url).map(file -> "it was edited after " + file + " was written"));
        }
        return Optional.ofNullable(state.schema());
    }

    private static void demandNoObjection(Optional<String> objection) throws InvalidSchemaException {
        if (objection.isPresent()) {
            throw new InvalidSchemaException("cannot be opened by Hive and Spark: " + objection.get());
        }
    }

    /** As it is now, not as it is cached. */
    private CachedSchema.State read(SchemaSource source) {
        if (source instanceof SchemaSource.Literal literal) {
            return CachedSchema.State.ofLiteral(literal.text());
        }
        return cache.find((SchemaSource.Url) source).map(cache::readNow).orElse(CachedSchema.State.OUTSIDE);
    }
}
