package io.hmsguard.schema;

import io.hmsguard.metastore.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.Schema;

/** Derives a schema's columns as Hive's {@code AvroSerDe} does. A property test compares the two. */
final class HiveColumns {
    private static final int MAX_DEPTH = 50;

    /** Each named type can use the previous one twice, so a short schema can expand to any length. */
    private static final int MAX_TYPES = 100_000;

    private static final int MAX_TYPE_LENGTH = 2 * SchemaJson.MAX_BYTES;

    private final Set<String> enclosing = new HashSet<>();
    private final StringBuilder text = new StringBuilder();
    private int types;

    private HiveColumns() {}

    static List<Column> of(Schema record) throws InvalidSchemaException {
        if (record.getType() != Schema.Type.RECORD) {
            throw new InvalidSchemaException("is not a record; a table needs {\"type\": \"record\", ...}");
        }
        HiveColumns writer = new HiveColumns();
        writer.enclosing.add(record.getFullName());
        List<Column> columns = new ArrayList<>();
        for (Schema.Field field : record.getFields()) {
            int start = writer.text.length();
            writer.write(field.schema(), field.name(), 1);
            columns.add(new Column(
                    nameOf(field), writer.text.substring(start), Objects.requireNonNullElse(field.doc(), "")));
        }
        return List.copyOf(columns);
    }

    static InvalidSchemaException tooDeep() {
        return new InvalidSchemaException(
                "has types nested more than " + MAX_DEPTH + " deep, the guard's limit; flatten it");
    }

    /** Returns a union's branches other than null, or the type itself if it is not a union. */
    static List<Schema> valueBranches(Schema type) {
        return type.isUnion() && type.getTypes().size() > 1
                ? type.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .toList()
                : type.isUnion() ? type.getTypes() : List.of(type);
    }

    /** Returns whether Hive maps the type to a {@code uniontype}, and not to a plain or nullable column. */
    static boolean isUnionType(Schema type) {
        return type.isUnion()
                && !(type.getTypes().size() == 2 && valueBranches(type).size() == 1);
    }

    /** Returns the type inside any arrays, maps and nullable unions. */
    static Schema innermost(Schema type) {
        return switch (type.getType()) {
            case ARRAY -> innermost(type.getElementType());
            case MAP -> innermost(type.getValueType());
            case UNION ->
                isUnionType(type) ? type : innermost(valueBranches(type).get(0));
            default -> type;
        };
    }

    private static String nameOf(Schema.Field field) {
        return field.name().toLowerCase(Locale.ROOT);
    }

    private void write(Schema type, String column, int depth) throws InvalidSchemaException {
        if (depth > MAX_DEPTH) {
            throw tooDeep();
        } else if (++types > MAX_TYPES || text.length() > MAX_TYPE_LENGTH) {
            throw new InvalidSchemaException(
                    "spells out to more than 100,000 types or 2 MB, the guard's limit; simplify it");
        }
        switch (type.getType()) {
            case RECORD -> writeStruct(type, column, depth);
            case ARRAY -> writeAll("array<", List.of(type.getElementType()), column, depth);
            case MAP -> writeAll("map<string,", List.of(type.getValueType()), column, depth);
            case UNION -> {
                List<Schema> branches = valueBranches(type);
                if (!isUnionType(type)) {
                    write(branches.get(0), column, depth);
                } else {
                    writeAll("uniontype<", branches, column, depth);
                }
            }
            default -> text.append(scalar(type, column));
        }
    }

    private void writeStruct(Schema record, String column, int depth) throws InvalidSchemaException {
        if (!enclosing.add(record.getFullName())) {
            throw new InvalidSchemaException("is recursive in field \"" + column + "\": " + record.getFullName()
                    + " contains itself, which Hive cannot read");
        }
        text.append("struct<");
        for (Schema.Field field : record.getFields()) {
            text.append(field.pos() == 0 ? "" : ",").append(nameOf(field)).append(':');
            write(field.schema(), column, depth + 1);
        }
        text.append('>');
        enclosing.remove(record.getFullName());
    }

    private void writeAll(String opening, List<Schema> parts, String column, int depth) throws InvalidSchemaException {
        text.append(opening);
        for (int i = 0; i < parts.size(); i++) {
            text.append(i == 0 ? "" : ",");
            write(parts.get(i), column, depth + 1);
        }
        text.append('>');
    }

    private static String scalar(Schema type, String column) throws InvalidSchemaException {
        String logical = Objects.requireNonNullElse(type.getProp("logicalType"), "");
        return switch (type.getType()) {
            case NULL -> "void";
            case INT -> logical.equals("date") ? "date" : "int";
            case LONG -> logical.equals("timestamp-millis") ? "timestamp" : "bigint";
            case BYTES -> logical.equalsIgnoreCase("decimal") ? decimal(type, column) : "binary";
            case FIXED -> "binary";
            case ENUM -> "string";
            case STRING ->
                logical.equalsIgnoreCase("char")
                        ? "char(" + number(type, "maxLength", 1, 255, column) + ")"
                        : logical.equalsIgnoreCase("varchar")
                                ? "varchar(" + number(type, "maxLength", 1, 65535, column) + ")"
                                : "string";
            default -> type.getName();
        };
    }

    private static String decimal(Schema type, String column) throws InvalidSchemaException {
        int precision = number(type, "precision", 1, 38, column);
        return "decimal(" + precision + "," + number(type, "scale", 0, precision, column) + ")";
    }

    private static int number(Schema type, String property, int least, int most, String column)
            throws InvalidSchemaException {
        int value = ValueTypes.number(type, property);
        if (value < least || value > most) {
            throw new InvalidSchemaException("needs a %s from %d to %d in field \"%s\", or Hive cannot read it"
                    .formatted(property, least, most, column));
        }
        return value;
    }
}
