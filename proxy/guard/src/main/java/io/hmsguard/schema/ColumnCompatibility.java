package io.hmsguard.schema;

import io.hmsguard.metastore.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/**
 * Compares an Avro schema with a table's bare columns. Columns say too little to prove a change of type safe, so that
 * change must be made separately, from one schema to the next.
 */
final class ColumnCompatibility {
    private ColumnCompatibility() {}

    /** Lists what keeps a table that has only these columns from getting the schema. */
    static List<String> problemsOfSetting(AvroSchema schema, List<Column> columns, Compatibility demanded) {
        return problems(schema, columns, demanded.isBackward()).toList();
    }

    /** Lists what keeps a table from losing the schema and being left with these columns. */
    static List<String> problemsOfUnsetting(AvroSchema schema, List<Column> columns, Compatibility demanded) {
        return Stream.concat(
                        problems(schema, columns, demanded.isForward()),
                        schema.namedTypes().stream()
                                .filter(type -> type.getType() != Schema.Type.RECORD
                                        || type.getFields().stream()
                                                .anyMatch(field ->
                                                        !field.aliases().isEmpty()))
                                .map(
                                        type -> "Type " + type.getName()
                                                + " is an enum or a fixed, or has field aliases, which columns cannot express."))
                .toList();
    }

    private static Stream<String> problems(AvroSchema schema, List<Column> columns, boolean needsDefaults) {
        // Hive writes tinyint and smallint as Avro's int.
        Map<String, String> types = new HashMap<>();
        columns.forEach(column -> types.put(
                column.name().toLowerCase(Locale.ROOT),
                column.type()
                        .toLowerCase(Locale.ROOT)
                        .replace(" ", "")
                        .replaceAll("\\b(tiny|small)int\\b(?!:)", "int")));
        return schema.avro().getFields().stream().flatMap(field -> {
            Column column = schema.columns().get(field.pos());
            String stored = types.get(column.name());
            if (stored == null) {
                return needsDefaults && (!FieldDefaults.canFill(field) || FieldDefaults.needsFileSchema(field))
                        ? Stream.of("Field \"" + field.name()
                                + "\" is not among the table's columns, and has no usable default.")
                        : Stream.empty();
            }
            return stored.equals(column.type())
                    ? Stream.empty()
                    : Stream.of("Field \"" + field.name() + "\" is " + column.type() + ", but its column is " + stored
                            + ".");
        });
    }
}
