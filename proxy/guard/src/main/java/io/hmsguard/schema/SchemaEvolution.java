package io.hmsguard.schema;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.SchemaMismatch.MismatchKind;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Checks a new schema against a table's earlier ones, for the gate, the commands and the history alike. */
public final class SchemaEvolution {
    /** An earlier schema, and its name in messages. */
    public record EarlierSchema(String name, AvroSchema schema) {
        static Optional<EarlierSchema> ofLiteral(HiveTable table, Consumer<String> warnings) {
            try {
                return SchemaSource.of(table).orElse(null) instanceof SchemaSource.SchemaLiteral literal
                        ? Optional.of(new EarlierSchema("the table's literal", AvroSchema.parse(literal.text())))
                        : Optional.empty();
            } catch (InvalidSchemaException e) {
                warnings.accept("The table's literal is left out, since it " + e.problem());
                return Optional.empty();
            }
        }
    }

    private static final Pattern UNION_TYPE = Pattern.compile("uniontype<");
    private static final Pattern VOID = Pattern.compile("(^|[<:,])void($|[>,])");

    private SchemaEvolution() {}

    /** Describes each problem against the newest version that has any. The versions come oldest first. */
    public static List<String> problems(AvroSchema next, List<EarlierSchema> versions, Compatibility demanded) {
        if (versions.isEmpty() || demanded == Compatibility.NONE) {
            return List.of();
        }
        AvroSchema last = versions.get(versions.size() - 1).schema;
        Set<String> problems = new LinkedHashSet<>();
        gained(UNION_TYPE, next, last)
                .ifPresent(column -> problems.add("Column \"" + column + "\" has a union other than null and one type,"
                        + " so Spark cannot read the table. Use an optional field for each type."));
        gained(VOID, next, last)
                .ifPresent(column -> problems.add("Column \"" + column + "\" has a field of type null, so Hive cannot"
                        + " read the table. Give it a second type."));
        int checked = demanded == demanded.transitive() ? versions.size() : 1;
        for (EarlierSchema version : Lists.reverse(versions).subList(0, checked)) {
            if (demanded.isBackward()) {
                backward(next, last, version).forEach(problems::add);
            }
            if (demanded.isForward()) {
                forward(next, version).forEach(problems::add);
            }
            if (!problems.isEmpty()) {
                break;
            }
        }
        return List.copyOf(problems);
    }

    private static Stream<String> backward(AvroSchema next, AvroSchema last, EarlierSchema version) {
        SchemaResolution after = new SchemaResolution(next, version.schema);
        SchemaResolution before = new SchemaResolution(last, version.schema);
        return Stream.concat(
                after.mismatches().stream()
                        .filter(mismatch -> !isPastUndoing(mismatch, before))
                        .map(mismatch -> mismatch.backward(version.name)),
                Sets.intersection(before.aliased(), after.filled()).stream()
                        .map(field -> "Field \"" + field + "\" loses its alias, so values written with " + version.name
                                + " would not be found. Keep the alias."));
    }

    /** New enum symbols pass if the old reader's enum has a default, which exists for that purpose. */
    private static Stream<String> forward(AvroSchema next, EarlierSchema version) {
        return new SchemaResolution(version.schema, next)
                .mismatches().stream()
                        .filter(mismatch -> mismatch.kind() != MismatchKind.MISSING_SYMBOLS
                                || mismatch.reader().getEnumDefault() == null)
                        .map(mismatch -> mismatch.forward(version.name));
    }

    /** Once a table has files of both types, no schema reads them all exactly, so that must not block later changes. */
    private static boolean isPastUndoing(SchemaMismatch mismatch, SchemaResolution before) {
        Schema is = HiveColumns.innermost(mismatch.reader());
        Schema was = HiveColumns.innermost(mismatch.writer());
        return (mismatch.kind() == MismatchKind.OTHER_VALUES || mismatch.kind() == MismatchKind.OTHER_SCALE)
                && !ValueTypes.keepsValues(was, is)
                && before.mismatches().stream().anyMatch(old -> old.field().equals(mismatch.field()));
    }

    /** Returns the first column of that type, unless the table has such a column already. */
    private static Optional<String> gained(Pattern type, AvroSchema next, AvroSchema last) {
        return columnOf(type, next).filter(column -> columnOf(type, last).isEmpty());
    }

    private static Optional<String> columnOf(Pattern type, AvroSchema schema) {
        return schema.columns().stream()
                .filter(column -> type.matcher(column.type()).find())
                .map(Column::name)
                .findFirst();
    }

    static List<Schema> branches(Schema type) {
        return type.isUnion() ? type.getTypes() : List.of(type);
    }
}
