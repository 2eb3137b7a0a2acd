package io.hmsguard.schema;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.avro.Schema;

/** Compares two schemas for the history page, which must also show the changes that leave Hive's columns alone. */
final class FieldDifferences {
    private static final int MAX_LENGTH = 300;

    private FieldDifferences() {}

    static List<ColumnDifference> between(AvroSchema before, AvroSchema after) {
        List<ColumnDifference> differences = new ArrayList<>(
                ColumnDifference.withoutShifts(ColumnDifference.between(before.columns(), after.columns())));
        Set<String> retyped = differences.stream()
                .filter(it -> it.kind() == ColumnDifference.DifferenceKind.RETYPED)
                .map(ColumnDifference::column)
                .collect(Collectors.toSet());
        Map<String, Schema.Field> earlier = before.avro().getFields().stream()
                .collect(Collectors.toMap(FieldDifferences::columnOf, field -> field, (first, second) -> first));
        for (Schema.Field field : after.avro().getFields()) {
            Schema.Field was = earlier.get(columnOf(field));
            if (was != null) {
                compare(was, field, it -> it.schema().isNullable() ? "optional" : "required")
                        .ifPresent(differences::add);
                if (!retyped.contains(columnOf(field))) {
                    compare(was, field, FieldDifferences::typeOf).ifPresent(differences::add);
                }
                compare(was, field, it -> it.hasDefaultValue() ? "default " + FieldDefaults.of(it) : "no default")
                        .ifPresent(differences::add);
                compare(was, field, it -> "aliases " + new TreeSet<>(it.aliases()))
                        .ifPresent(differences::add);
                compare(was, field, Schema.Field::name).ifPresent(differences::add);
            }
        }
        return differences;
    }

    private static Optional<ColumnDifference> compare(
            Schema.Field before, Schema.Field after, Function<Schema.Field, String> aspect) {
        String was = aspect.apply(before);
        String is = aspect.apply(after);
        return was.equals(is)
                ? Optional.empty()
                : Optional.of(new ColumnDifference(
                        ColumnDifference.DifferenceKind.RETYPED,
                        columnOf(after),
                        Ascii.truncate(was, MAX_LENGTH, "..."),
                        Ascii.truncate(is, MAX_LENGTH, "...")));
    }

    private static String typeOf(Schema.Field field) {
        return SchemaEvolution.branches(field.schema()).stream()
                .filter(type -> type.getType() != Schema.Type.NULL)
                .map(Schema::toString)
                .collect(Collectors.joining(" or "));
    }

    private static String columnOf(Schema.Field field) {
        return field.name().toLowerCase(Locale.ROOT);
    }
}
