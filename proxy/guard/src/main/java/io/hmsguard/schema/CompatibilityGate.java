package io.hmsguard.schema;

import com.google.common.collect.Iterables;
import io.hmsguard.config.Values;
import io.hmsguard.incident.Cause;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.CachedSchema.FileState;
import io.hmsguard.schema.SchemaEvolution.EarlierSchema;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a table may get a schema. A schema that cannot be checked is refused. */
record CompatibilityGate(SchemaCache cache, SchemaHistory history) {
    /** The reason follows the table's name in the message that the client gets. */
    record SchemaRefusal(Cause cause, String reason) {
        static SchemaRefusal tryAgain(String obstacle) {
            return new SchemaRefusal(
                    Cause.INVALID_SCHEMA, "it cannot be checked now, since " + obstacle + ". Try again.");
        }

        static SchemaRefusal outsideRoots(String which, SchemaSource source) {
            return new SchemaRefusal(
                    Cause.INVALID_SCHEMA,
                    "it cannot be checked, since the " + which + " schema is at " + source.describe()
                            + ", outside schemas.roots. Add its folder to schemas.roots, or give the table a rule with \"compatibility: none\".");
        }
    }

    /** A schema change whose files are read once, however many rules check it. */
    interface ProposedSchema {
        static ProposedSchema refused(SchemaRefusal refusal) {
            return demanded -> Optional.of(refusal);
        }

        Optional<SchemaRefusal> refusalUnder(Compatibility demanded);
    }

    /**
     * The schemas that a table has had.
     *
     * @param versions oldest first
     * @param live the schema that the table has now, if that is known
     * @param gap why some versions may be missing; empty if none is
     */
    private record PriorSchemas(List<EarlierSchema> versions, List<EarlierSchema> live, String gap) {
        static final PriorSchemas NONE = new PriorSchemas(List.of(), List.of(), "");

        List<EarlierSchema> all() {
            return Stream.concat(versions.stream(), live.stream()).toList();
        }
    }

    private static final int PROBLEMS_SHOWN = 3;

    /** The stored table is null for a create. A rule that is transitive needs the whole history. */
    ProposedSchema examine(TableName name, @Nullable HiveTable stored, HiveTable next, boolean transitive) {
        Optional<SchemaSource> current = Optional.ofNullable(stored).flatMap(SchemaSource::of);
        Optional<SchemaSource> forImpala = SchemaSource.forImpala(next)
                .filter(source ->
                        stored == null || !SchemaSource.forImpala(stored).equals(Optional.of(source)));
        // A source that stays the same is not read, so that any other ALTER works on a broken table too.
        List<ProposedSchema> changes = Stream.of(SchemaSource.of(next), forImpala.or(() -> SchemaSource.of(next)))
                .distinct()
                .filter(source -> !source.equals(current))
                .map(source -> examine(name, stored, next, source.orElse(null), transitive))
                .toList();
        return demanded -> changes.stream()
                .flatMap(change -> change.refusalUnder(demanded).stream())
                .findFirst();
    }

    /** The source is null if the table is to be left with only its columns. */
    private ProposedSchema examine(
            TableName name,
            @Nullable HiveTable stored,
            HiveTable next,
            @Nullable SchemaSource source,
            boolean transitive) {
        SchemaSource current = stored == null ? null : SchemaSource.of(stored).orElse(null);
        try {
            AvroSchema schema = source == null ? null : readNew(source).orElse(null);
            if (source != null && schema == null) {
                return ProposedSchema.refused(SchemaRefusal.outsideRoots("new", source));
            }
            PriorSchemas prior = stored == null ? PriorSchemas.NONE : priorSchemas(name, stored, current, transitive);
            if (prior == null) {
                return ProposedSchema.refused(SchemaRefusal.outsideRoots("current", Objects.requireNonNull(current)));
            } else if (schema == null) {
                return demanded -> Optional.ofNullable(Iterables.getLast(prior.all(), null))
                        .flatMap(last -> incompatible(
                                demanded,
                                ColumnCompatibility.problemsOfUnsetting(last.schema(), next.columns(), demanded),
                                " Keep the table's schema."));
            }
            if (prior.all().stream().noneMatch(version -> version.schema().equals(schema))) {
                schema.checkColumns(next.keys());
            }
            schema.checkAfter(prior.all());
            if (stored != null
                    && current == null
                    && prior.all().isEmpty()
                    && stored.serde().equals(SchemaSource.SERDE)) {
                return demanded -> incompatible(
                        demanded,
                        ColumnCompatibility.problemsOfSetting(schema, stored.columns(), demanded),
                        " Set a schema that matches the columns first, and change it afterwards.");
            }
            return demanded -> refusalOf(schema, prior, demanded);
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

    /**
     * Returns no earlier schemas when the stored one is invalid, so that any valid schema can repair the table. Returns
     * null when the stored one is outside the roots and was never recorded.
     */
    private @Nullable PriorSchemas priorSchemas(
            TableName name, HiveTable stored, @Nullable SchemaSource source, boolean transitive) throws IOException {
        FileState current = source == null ? FileState.OUTSIDE : read(source);
        if (current.invalid()) {
            return PriorSchemas.NONE;
        }
        // For an unreachable file, this is the schema that it last held.
        AvroSchema schema = current.schema();
        boolean noted = source == null
                || schema == null
                || current.isUnreachable()
                || history.observe(new SchemaHistory.Observation(name, stored.createTime(), source, schema, ""));
        List<EarlierSchema> live =
                schema == null ? List.of() : List.of(new EarlierSchema("the current schema", schema));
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
        if (source != null && live.isEmpty() && !endsWith(recorded, source)) {
            if (current.equals(FileState.OUTSIDE)) {
                return null;
            }
            throw new IOException("the current schema at " + source.describe() + " " + current.problem()
                    + " (if it is lost for good, restore it, or exempt the table by a rule)");
        }
        List<EarlierSchema> versions = SchemaVersion.baseline(recorded);
        boolean lacksLive = !noted || source == null || !endsWith(recorded, source);
        return new PriorSchemas(lacksLive ? new PriorSchemas(versions, live, "").all() : versions, live, "");
    }

    private static boolean endsWith(List<SchemaVersion> recorded, SchemaSource source) {
        return !recorded.isEmpty() && recorded.get(recorded.size() - 1).source().equals(source.describe());
    }

    /** After an incompatible overwrite, a table may return to the earlier schema, keep the new one, or evolve from it. */
    private static Optional<SchemaRefusal> refusalOf(AvroSchema schema, PriorSchemas prior, Compatibility demanded) {
        boolean transitive = demanded == demanded.transitive();
        boolean unchanged =
                prior.live.stream().anyMatch(current -> current.schema().equals(schema));
        boolean followsLive = !prior.live.isEmpty()
                && !transitive
                && SchemaEvolution.problems(schema, prior.live, demanded).isEmpty();
        boolean goesBack = !prior.versions.isEmpty()
                && prior.versions.get(prior.versions.size() - 1).schema().equals(schema);
        if (unchanged || followsLive || goesBack) {
            return Optional.empty();
        }
        List<String> problems = SchemaEvolution.problems(schema, prior.versions, demanded);
        return incompatible(demanded, problems, "")
                .or(() -> prior.gap.isEmpty() ? Optional.empty() : Optional.of(SchemaRefusal.tryAgain(prior.gap)));
    }

    private static Optional<SchemaRefusal> incompatible(Compatibility demanded, List<String> problems, String remedy) {
        if (problems.isEmpty()) {
            return Optional.empty();
        }
        String more = problems.size() > PROBLEMS_SHOWN
                ? " And " + (problems.size() - PROBLEMS_SHOWN) + " more"
                        + (remedy.isEmpty() ? ", which \"hms-guard schema check\" lists." : ".")
                : "";
        return Optional.of(new SchemaRefusal(
                Cause.INCOMPATIBLE_SCHEMA,
                "the new schema is not " + Values.format(demanded) + " compatible. "
                        + String.join(" ", Iterables.limit(problems, PROBLEMS_SHOWN)) + more + remedy));
    }

    /** Returns empty for a URL outside the roots. */
    private Optional<AvroSchema> readNew(SchemaSource source) throws InvalidSchemaException {
        if (source instanceof SchemaSource.Url url) {
            demandNoObjection(EngineUrls.objectionTo(url.text()));
        }
        FileState state = read(source);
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

    /** Reads the file again, because the cache may be behind. */
    private FileState read(SchemaSource source) {
        if (source instanceof SchemaSource.SchemaLiteral literal) {
            return FileState.ofLiteral(literal.text());
        }
        return cache.find((SchemaSource.Url) source).map(cache::readNow).orElse(FileState.OUTSIDE);
    }
}
