package io.hmsguard.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/** Warns of what Avro allows in a schema, but some engine cannot read. */
public final class SchemaWarnings {
    private static final String SHOWN_AS_NUMBER = "a timestamp, which Impala shows as a BIGINT";

    private SchemaWarnings() {}

    static List<String> of(AvroSchema next, List<ColumnDifference> differences) {
        List<String> warnings = new ArrayList<>();
        for (Schema.Field field : next.avro().getFields()) {
            forImpala(field.schema())
                    .ifPresent(why -> warnings.add("Impala: field \"" + field.name() + "\" is " + why + "."));
        }
        for (ColumnDifference difference : differences) {
            if (difference.kind() == ColumnDifference.DifferenceKind.REMOVED) {
                warnings.add("Column \"" + difference.column()
                        + "\" is removed, which breaks queries that name it and readers that go by position.");
            } else if (difference.kind() == ColumnDifference.DifferenceKind.RETYPED) {
                warnings.add(
                        "Column \"%s\" changes from %s to %s, which views and readers of the stored columns may not follow."
                                .formatted(difference.column(), difference.before(), difference.after()));
            }
        }
        List<String> moved = differences.stream()
                .filter(it -> it.kind() == ColumnDifference.DifferenceKind.MOVED
                        || it.kind() == ColumnDifference.DifferenceKind.SHIFTED)
                .map(ColumnDifference::column)
                .toList();
        if (!moved.isEmpty()) {
            warnings.add("Columns are moved (" + String.join(", ", moved)
                    + "), which breaks readers that go by position, and"
                    + " inserts with no column list. Add new fields at the end.");
        }
        return warnings;
    }

    /** Returns a reason for each field that keeps Impala from reading the table. */
    public static List<String> unreadableByImpala(AvroSchema schema) {
        return schema.avro().getFields().stream()
                .flatMap(field -> forImpala(field.schema())
                        .filter(why -> !why.equals(SHOWN_AS_NUMBER))
                        .map(why -> "field \"" + field.name() + "\" is " + why)
                        .stream())
                .toList();
    }

    private static Optional<String> forImpala(Schema type) {
        String noLoad = ", so Impala cannot load the table";
        return Optional.ofNullable(
                switch (type.getType()) {
                    case ENUM -> "an enum" + noLoad + "; use a string";
                    case FIXED -> "a fixed" + noLoad + "; use bytes or a string";
                    case NULL -> "of type null" + noLoad;
                    case UNION ->
                        type.getTypes().size() == 2 && type.isNullable()
                                ? forImpala(HiveColumns.valueBranches(type).get(0))
                                        .orElse(null)
                                : "a union other than null and one type" + noLoad;
                    case RECORD, ARRAY, MAP ->
                        "a complex type (" + type.getType().getName() + "), so Impala refuses every scan of the table";
                    case BYTES ->
                        "decimal".equalsIgnoreCase(type.getProp("logicalType"))
                                ? null
                                : "plain bytes, which Impala 3 cannot load";
                    case LONG -> "timestamp-millis".equals(type.getProp("logicalType")) ? SHOWN_AS_NUMBER : null;
                    default -> null;
                });
    }
}
