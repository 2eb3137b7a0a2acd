package io.hmsguard.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.util.internal.Accessor;
import org.jspecify.annotations.Nullable;

/** Checks field defaults as the Avro 1.11 in Hive and Spark does. The guard's own Avro is newer, and accepts more. */
final class FieldDefaults {
    /** The parts of Avro that read a default, each with its own rules. */
    private enum DefaultsReader {
        /** A default that fails here is invalid in every version of Avro. */
        ANY_AVRO,
        /** Avro 1.11 fills in a field that a file lacks, and takes null for an empty array or map. */
        READING,
        /** Avro 1.11 validates defaults when it applies aliases to a file's schema. */
        VALIDATING
    }

    private FieldDefaults() {}

    /** Returns the default as it is written, whether or not it fits the type. */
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

    /** Returns the branch that would have to come first in the field's union for the default to be valid. */
    static Optional<Schema> branchOf(Schema.Field field) {
        return SchemaEvolution.branches(field.schema()).stream()
                .filter(branch -> fits(branch, of(field), DefaultsReader.READING))
                .findFirst();
    }

    /** Returns whether a usable default holds a value whose type Hive would look up in the data file's schema. */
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

    private static boolean fits(Schema type, @Nullable JsonNode value, DefaultsReader reader) {
        if (value == null) {
            return false;
        }
        boolean takenAsEmpty = value.isNull() && reader != DefaultsReader.VALIDATING;
        return switch (type.getType()) {
            case NULL -> value.isNull();
            case BOOLEAN -> value.isBoolean();
            case INT -> value.isIntegralNumber() && value.canConvertToInt();
            case LONG -> value.isIntegralNumber() && value.canConvertToLong();
            case FLOAT, DOUBLE -> value.isNumber();
            case STRING, BYTES, FIXED -> value.isTextual();
            case ENUM ->
                value.isTextual() && (reader == DefaultsReader.VALIDATING || type.hasEnumSymbol(value.textValue()));
            case ARRAY -> takenAsEmpty || (value.isArray() && allFit(type.getElementType(), value, reader));
            case MAP -> takenAsEmpty || (value.isObject() && allFit(type.getValueType(), value, reader));
            case UNION -> {
                List<Schema> branches = type.getTypes();
                yield branches.stream()
                        .limit(reader == DefaultsReader.ANY_AVRO ? branches.size() : 1)
                        .anyMatch(branch -> fits(branch, value, reader));
            }
            case RECORD ->
                value.isObject()
                        && type.getFields().stream()
                                .allMatch(field -> fits(
                                        field.schema(),
                                        value.has(field.name()) ? value.get(field.name()) : of(field),
                                        reader));
        };
    }

    private static boolean allFit(Schema type, JsonNode container, DefaultsReader reader) {
        return container.valueStream().allMatch(item -> fits(type, item, reader));
    }
}
