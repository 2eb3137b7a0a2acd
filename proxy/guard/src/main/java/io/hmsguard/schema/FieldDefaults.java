package io.hmsguard.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.util.internal.Accessor;
import org.jspecify.annotations.Nullable;

/** What the Avro 1.11 in Hive and Spark makes of a field's default. The guard's own Avro is newer, and takes more. */
final class FieldDefaults {
    /** Who looks at a default. */
    private enum DefaultsReader {
        /** No Avro takes what this does not. */
        ANY_AVRO,
        /** Avro 1.11 filling in a field that a file lacks. It takes null for an empty array or map. */
        READING,
        /** Avro 1.11 applying aliases to a file's schema. */
        VALIDATING
    }

    private FieldDefaults() {}

    /** As it is written, whether or not it fits. */
    static @Nullable JsonNode of(Schema.Field field) {
        return Accessor.defaultValue(field);
    }

    static boolean isNonsense(Schema.Field field) {
        return field.hasDefaultValue() && !fits(field.schema(), of(field), DefaultsReader.ANY_AVRO);
    }

    static boolean failsValidation(Schema.Field field) {
        return field.hasDefaultValue() && !fits(field.schema(), of(field), DefaultsReader.VALIDATING);
    }

    static boolean canFill(Schema.Field field) {
        return fits(field.schema(), of(field), DefaultsReader.READING);
    }

    /** The branch of the field's union that would have to be first. */
    static Optional<Schema> branchOf(Schema.Field field) {
        return SchemaEvolution.branches(field.schema()).stream()
                .filter(branch -> fits(branch, of(field), DefaultsReader.READING))
                .findFirst();
    }

    /** For a default that can fill its field: whether it holds a value that Hive would look up in the file's schema. */
    static boolean needsFileSchema(Schema.Field field) {
        return needsFileSchema(field.schema(), Accessor.defaultValue(field));
    }

    private static boolean needsFileSchema(Schema type, JsonNode value) {
        Schema first = SchemaEvolution.branches(type).get(0);
        if (value.isNull() || HiveColumns.isUnionType(type)) {
            return !value.isNull();
        }
        return switch (first.getType()) {
            case ARRAY -> value.valueStream().anyMatch(item -> needsFileSchema(first.getElementType(), item));
            case MAP -> value.valueStream().anyMatch(item -> needsFileSchema(first.getValueType(), item));
            default -> ValueTypes.needsFileSchema(first);
        };
    }

    private static boolean fits(Schema type, @Nullable JsonNode value, DefaultsReader judge) {
        if (value == null) {
            return false;
        }
        boolean takenAsEmpty = value.isNull() && judge != DefaultsReader.VALIDATING;
        return switch (type.getType()) {
            case NULL -> value.isNull();
            case BOOLEAN -> value.isBoolean();
            case INT -> value.isIntegralNumber() && value.canConvertToInt();
            case LONG -> value.isIntegralNumber() && value.canConvertToLong();
            case FLOAT, DOUBLE -> value.isNumber();
            case STRING, BYTES, FIXED -> value.isTextual();
            case ENUM ->
                value.isTextual() && (judge == DefaultsReader.VALIDATING || type.hasEnumSymbol(value.textValue()));
            case ARRAY -> takenAsEmpty || (value.isArray() && allFit(type.getElementType(), value, judge));
            case MAP -> takenAsEmpty || (value.isObject() && allFit(type.getValueType(), value, judge));
            case UNION -> {
                List<Schema> branches = type.getTypes();
                yield branches.stream()
                        .limit(judge == DefaultsReader.ANY_AVRO ? branches.size() : 1)
                        .anyMatch(branch -> fits(branch, value, judge));
            }
            case RECORD ->
                value.isObject()
                        && type.getFields().stream()
                                .allMatch(field -> fits(
                                        field.schema(),
                                        value.has(field.name()) ? value.get(field.name()) : of(field),
                                        judge));
        };
    }

    private static boolean allFit(Schema type, JsonNode container, DefaultsReader judge) {
        return container.valueStream().allMatch(item -> fits(type, item, judge));
    }
}
