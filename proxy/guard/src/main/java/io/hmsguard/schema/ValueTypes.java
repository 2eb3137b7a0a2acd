package io.hmsguard.schema;

import com.google.common.primitives.Ints;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.Schema;

/** Compares and names Avro's plain and logical types. */
final class ValueTypes {
    private static final Map<Schema.Type, Set<Schema.Type>> PROMOTIONS = Map.of(
            Schema.Type.INT, Set.of(Schema.Type.LONG, Schema.Type.FLOAT, Schema.Type.DOUBLE),
            Schema.Type.LONG, Set.of(Schema.Type.FLOAT, Schema.Type.DOUBLE),
            Schema.Type.FLOAT, Set.of(Schema.Type.DOUBLE),
            Schema.Type.STRING, Set.of(Schema.Type.BYTES),
            Schema.Type.BYTES, Set.of(Schema.Type.STRING));

    /** The other promotions round large numbers, or replace bytes that are not UTF-8. */
    private static final Map<Schema.Type, Set<Schema.Type>> EXACT_PROMOTIONS = Map.of(
            Schema.Type.INT, Set.of(Schema.Type.LONG, Schema.Type.DOUBLE),
            Schema.Type.FLOAT, Set.of(Schema.Type.DOUBLE),
            Schema.Type.STRING, Set.of(Schema.Type.BYTES));

    private ValueTypes() {}

    /** Returns whether Avro decodes the writer's type as the reader's, even if values change. */
    static boolean decodes(Schema reader, Schema writer) {
        return isSameOrIn(PROMOTIONS, reader, writer);
    }

    /** Returns whether every value that was written reads as the same value. */
    static boolean keepsValues(Schema reader, Schema writer) {
        if (!isSameOrIn(EXACT_PROMOTIONS, reader, writer)) {
            return false;
        } else if (isDecimal(reader) && isDecimal(writer)) {
            return number(reader, "precision") >= number(writer, "precision") && !changesScale(reader, writer);
        } else if (hasLength(writer) && reader.getType() == Schema.Type.STRING) {
            boolean pads =
                    logicalType(reader).equals("char") && !logicalType(writer).equals("char");
            return !hasLength(reader) || (!pads && number(reader, "maxLength") >= number(writer, "maxLength"));
        }
        // A logical type that engines ignore may come and go, but another unit is another value.
        boolean onlyAnnotated =
                (logicalType(reader).isEmpty() || logicalType(writer).isEmpty())
                        && !isKnownToHive(reader)
                        && !isKnownToHive(writer);
        return onlyAnnotated
                || (logicalType(reader).equals(logicalType(writer)) && isKnownToHive(reader) == isKnownToHive(writer));
    }

    static boolean changesScale(Schema reader, Schema writer) {
        return isDecimal(reader) && isDecimal(writer) && number(reader, "scale") != number(writer, "scale");
    }

    /** Hive's SerDe, which Spark uses too, reads these types only if their field is in the data file's schema. */
    static boolean needsFileSchema(Schema type) {
        return switch (type.getType()) {
            case RECORD -> true;
            case UNION ->
                HiveColumns.isUnionType(type)
                        || needsFileSchema(HiveColumns.valueBranches(type).get(0));
            case ARRAY -> needsFileSchema(type.getElementType());
            case MAP -> needsFileSchema(type.getValueType());
            case BYTES -> isDecimal(type);
            default -> hasLength(type);
        };
    }

    static String nameOf(Schema type) {
        return switch (type.getType()) {
            case UNION -> type.getTypes().stream().map(ValueTypes::nameOf).collect(Collectors.joining(" or "));
            case ARRAY -> "array of " + nameOf(type.getElementType());
            case MAP -> "map of " + nameOf(type.getValueType());
            default ->
                isDecimal(type)
                        ? "decimal(" + number(type, "precision") + "," + number(type, "scale") + ")"
                        : hasLength(type)
                                ? logicalType(type) + "(" + number(type, "maxLength") + ")"
                                : logicalType(type).isEmpty() ? type.getName() : type.getProp("logicalType");
        };
    }

    private static boolean isSameOrIn(Map<Schema.Type, Set<Schema.Type>> promotions, Schema reader, Schema writer) {
        return reader.getType() == writer.getType()
                || promotions.getOrDefault(writer.getType(), Set.of()).contains(reader.getType());
    }

    private static boolean isKnownToHive(Schema type) {
        return switch (type.getType()) {
            case INT -> "date".equals(type.getProp("logicalType"));
            case LONG -> "timestamp-millis".equals(type.getProp("logicalType"));
            case BYTES -> isDecimal(type);
            default -> hasLength(type);
        };
    }

    private static boolean isDecimal(Schema type) {
        return logicalType(type).equals("decimal")
                && (type.getType() == Schema.Type.BYTES || type.getType() == Schema.Type.FIXED);
    }

    private static boolean hasLength(Schema type) {
        return type.getType() == Schema.Type.STRING && logicalType(type).matches("char|varchar");
    }

    private static String logicalType(Schema type) {
        String name = type.getProp("logicalType");
        return name == null ? "" : name.toLowerCase(Locale.ROOT);
    }

    /** Reads a number that may be in quotes, as Hive does. */
    static int number(Schema type, String property) {
        Integer written = Ints.tryParse(String.valueOf(type.getObjectProp(property)));
        return written == null ? 0 : written;
    }
}
