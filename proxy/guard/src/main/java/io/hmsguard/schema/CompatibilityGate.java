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
    record SchemaRefusal(Cause cause, String reason) {
        static SchemaRefusal tryAgain(String obstacle) {
            return new SchemaRefusal(
                    Cause.INVALID_SCHEMA, "it cannot be checked now, since " + obstacle + ". Try again.");
        }
    }

    /** A change, ready to be judged by any number of rules. */
    interface ProposedSchema {
        ProposedSchema HARMLESS = demanded -> Optional.empty();

        static ProposedSchema refused(SchemaRefusal objection) {
            return demanded -> Optional.of(objection);
        }

        Optional<SchemaRefusal> judge(Compatibility demanded);
    }

    /**
     * What a table has had.
     *
     * @param versions oldest first
     * @param live the schema that it has now, if that is known
     * @param gap why the versions may not be all; empty if they are
     */
    private record PriorSchemas(
            List<SchemaEvolution.EarlierSchema> versions, List<SchemaEvolution.EarlierSchema> live, String gap) {
        static final PriorSchemas NONE = new PriorSchemas(List.of(), List.of(), "");

        List<SchemaEvolution.EarlierSchema> all() {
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
    ProposedSchema examine(
            TableName name, @Nullable HiveTable stored, HiveTable next, SchemaSource source, boolean transitive) {
        Optional<SchemaSource> storedSource = Optional.ofNullable(stored).flatMap(SchemaSource::of);
        if (storedSource.equals(Optional.of(source))) {
            return ProposedSchema.HARMLESS; // any other ALTER must work on a broken table too
        }
        try {
            AvroSchema schema = readNew(source).orElse(null);
            if (schema == null) {
                log.warn("The new schema of " + name + " is not checked: it is at " + source.describe()
                        + ", outside schemas.roots");
                return ProposedSchema.HARMLESS;
            }
            PriorSchemas past =
                    stored == null ? PriorSchemas.NONE : pastOf(name, stored, storedSource.orElse(null), transitive);
            if (past.all().stream().noneMatch(version -> version.schema().equals(schema))) {
                schema.checkColumns(next.keys());
            }
            schema.checkAfter(past.all());
            return demanded -> objectTo(schema, past, demanded);
        } catch (InvalidSchemaException e) {
            String subject =
                    source instanceof SchemaSource.Url ? "the schema at " + source.describe() : "the schema literal";
            String ending = e.problem().endsWith("?") ? "" : ".";
            return ProposedSchema.refused(new SchemaRefusal(
                    Cause.INVALID_SCHEMA, subject + " " + e.problem() + ending + " Correct it, and try again."));
        } catch (IOException e) {
            return ProposedSchema.refused(SchemaRefusal.tryAgain(String.valueOf(e.getMessage())));
        }
    }

    /** Nothing if its schema was read and is invalid, since then any valid one repairs it. */
    private PriorSchemas pastOf(TableName name, HiveTable stored, @Nullable SchemaSource source, boolean transitive)
            throws IOException {
        CachedSchema.FileState current = source == null ? CachedSchema.FileState.OUTSIDE : read(source);
        if (current.invalid()) {
            return PriorSchemas.NONE;
        }
        // For a file that is away, this is what it last held.
        AvroSchema schema = current.schema();
        boolean noted = source == null
                || schema == null
                || current.isUnreachable()
                || history.observe(new SchemaHistory.Observation(name, stored.createTime(), source, schema, ""));
        List<SchemaEvolution.EarlierSchema> live =
                schema == null ? List.of() : List.of(new SchemaEvolution.EarlierSchema("the current schema", schema));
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
            return new PriorSchemas(live, live, gap);
        }
        if (source != null && live.isEmpty() && current.isUnreachable() && !endsWith(recorded, source)) {
            throw new IOException("the current schema at " + source.describe() + " " + current.problem()
                    + " (if it is lost for good, restore it, or exempt the table by a rule)");
        }
        List<SchemaEvolution.EarlierSchema> versions = SchemaVersion.baseline(recorded);
        if (versions.isEmpty() && live.isEmpty()) {
            log.warn("The new schema of " + name + " is checked only for being valid: the guard knows no earlier one");
        }
        boolean lacksLive = !noted || source == null || !endsWith(recorded, source);
        return new PriorSchemas(lacksLive ? new PriorSchemas(versions, live, "").all() : versions, live, "");
    }

    private static boolean endsWith(List<SchemaVersion> recorded, SchemaSource source) {
        return !recorded.isEmpty() && recorded.get(recorded.size() - 1).source().equals(source.describe());
    }

    /** After an incompatible overwrite, a table may go back, keep what it has, or go on from that. */
    private static Optional<SchemaRefusal> objectTo(AvroSchema schema, PriorSchemas past, Compatibility demanded) {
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
            return past.gap.isEmpty() ? Optional.empty() : Optional.of(SchemaRefusal.tryAgain(past.gap));
        }
        String more = problems.size() > PROBLEMS_SHOWN
                ? " And " + (problems.size() - PROBLEMS_SHOWN) + " more, which \"hms-guard schema check\" lists."
                : "";
        return Optional.of(new SchemaRefusal(
                Cause.INCOMPATIBLE_SCHEMA,
                "the new schema is not " + Values.format(demanded) + " compatible. "
                        + String.join(" ", Iterables.limit(problems, PROBLEMS_SHOWN)) + more));
    }

    /** Empty for a URL outside the roots. */
    private Optional<AvroSchema> readNew(SchemaSource source) throws InvalidSchemaException {
        if (source instanceof SchemaSource.Url url) {
            demandNoObjection(EngineUrls.objectionTo(url.text()));
        }
        CachedSchema.FileState state = read(source);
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
    private CachedSchema.FileState read(SchemaSource source) {
        if (source instanceof SchemaSource.SchemaLiteral literal) {
            return CachedSchema.FileState.ofLiteral(literal.text());
        }
        return cache.find((SchemaSource.Url) source).map(cache::readNow).orElse(CachedSchema.FileState.OUTSIDE);
    }
}
