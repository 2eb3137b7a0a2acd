package io.hmsguard.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.util.internal.Accessor;

/**
 * Unites two schemas into one that reads the files of both. Current fields keep their places, new ones follow with
 * defaults, and types widen. A named type is merged once, wherever it is used, since a name has only one meaning.
 */
final class SchemaMerge {
    private static final List<Schema.Type> NUMBERS =
            List.of(Schema.Type.INT, Schema.Type.LONG, Schema.Type.FLOAT, Schema.Type.DOUBLE);

    private final Map<String, Schema> currentByName = new HashMap<>();
    private final Map<String, Schema> offeredByName = new HashMap<>();
    private final Map<String, Schema> mergedByName = new HashMap<>();

    private final Set<String> merging = new HashSet<>();

    private SchemaMerge() {}

    static AvroSchema merge(AvroSchema current, AvroSchema offered) throws InvalidSchemaException {
        SchemaMerge merge = new SchemaMerge();
        current.namedTypes().forEach(type -> merge.currentByName.put(type.getFullName(), type));
        offered.namedTypes().forEach(type -> merge.offeredByName.put(type.getFullName(), type));
        try {
            return AvroSchema.parse(
                    merge.record(current.avro(), offered.avro(), "").toString());
        } catch (AvroRuntimeException e) {
            throw new InvalidSchemaException("cannot be merged: " + e.getMessage());
        }
    }

    private Schema type(Schema current, Schema offered, String field) throws InvalidSchemaException {
        if (current.isUnion() || offered.isUnion()) {
            return union(current, offered, field);
        } else if (!areKin(current, offered)) {
            throw conflict(current, offered, field);
        }
        return switch (current.getType()) {
            case RECORD, ENUM, FIXED -> named(current, offered, field);
            case ARRAY ->
                withProperties(
                        Schema.createArray(type(current.getElementType(), offered.getElementType(), field)), current);
            case MAP ->
                withProperties(Schema.createMap(type(current.getValueType(), offered.getValueType(), field)), current);
            default -> scalar(current, offered, field);
        };
    }

    private static boolean areKin(Schema one, Schema other) {
        return (one.getType() == other.getType() && one.getName().equals(other.getName()))
                || (NUMBERS.contains(one.getType()) && NUMBERS.contains(other.getType()));
    }

    private static Schema scalar(Schema current, Schema offered, String field) throws InvalidSchemaException {
        // Neither an int nor a float holds all of the other's values, and a double does.
        return Stream.of(current, offered, Schema.create(Schema.Type.DOUBLE))
                .filter(type -> ValueTypes.keepsValues(type, current) && ValueTypes.keepsValues(type, offered))
                .findFirst()
                .orElseThrow(() -> conflict(current, offered, field));
    }

    /** Merges two unions, but never turns a plain or nullable column into a {@code uniontype}, which few engines read. */
    private Schema union(Schema current, Schema offered, String field) throws InvalidSchemaException {
        List<Schema> unmatched = new ArrayList<>(SchemaEvolution.branches(offered));
        List<Schema> branches = new ArrayList<>();
        boolean single = HiveColumns.valueBranches(current).size() == 1
                && HiveColumns.valueBranches(offered).size() == 1;
        for (Schema branch : SchemaEvolution.branches(current)) {
            Schema twin = unmatched.stream()
                    .filter(other -> single
                            ? areKin(branch, other)
                            : branch.getFullName().equals(other.getFullName()))
                    .findFirst()
                    .orElse(branch);
            unmatched.remove(twin);
            branches.add(type(branch, twin, field));
        }
        for (Schema branch : unmatched) {
            branches.add(type(branch, branch, field));
        }
        Schema union = Schema.createUnion(branches);
        if (single && HiveColumns.valueBranches(union).size() > 1) {
            throw conflict(current, offered, field);
        }
        return union;
    }

    private Schema named(Schema inCurrent, Schema inOffered, String field) throws InvalidSchemaException {
        String name = inCurrent.getFullName();
        Schema merged = mergedByName.get(name);
        if (merged == null) {
            Schema current = currentByName.getOrDefault(name, inCurrent);
            Schema offered = offeredByName.getOrDefault(name, inOffered);
            if (current.getType() != offered.getType()
                    || (current.getType() == Schema.Type.FIXED && current.getFixedSize() != offered.getFixedSize())) {
                throw conflict(current, offered, field);
            }
            merged = current.getType() == Schema.Type.RECORD
                    ? record(current, offered, field + ".")
                    : current.getType() == Schema.Type.ENUM
                            ? enumeration(current, offered)
                            : scalar(current, offered, field);
            mergedByName.put(name, merged);
        }
        return merged;
    }

    private static Schema enumeration(Schema current, Schema offered) {
        List<String> symbols = Stream.concat(current.getEnumSymbols().stream(), offered.getEnumSymbols().stream())
                .distinct()
                .toList();
        String fallback = current.getEnumDefault() != null ? current.getEnumDefault() : offered.getEnumDefault();
        return withNames(
                Schema.createEnum(current.getName(), current.getDoc(), current.getNamespace(), symbols, fallback),
                current);
    }

    private Schema record(Schema current, Schema offered, String prefix) throws InvalidSchemaException {
        if (!merging.add(current.getFullName())) {
            throw new InvalidSchemaException(
                    "cannot be merged: together, the two make " + current.getName() + " contain itself");
        }
        List<Schema.Field> unmatched = new ArrayList<>(offered.getFields());
        List<Schema.Field> fields = new ArrayList<>();
        for (Schema.Field field : current.getFields()) {
            Schema.Field twin = twinOf(field, offered);
            unmatched.remove(twin);
            fields.add(field(field, twin, prefix, false));
        }
        for (Schema.Field field : unmatched) {
            fields.add(field(field, field, prefix, true));
        }
        merging.remove(current.getFullName());
        String doc = current.getDoc() != null ? current.getDoc() : offered.getDoc();
        return withNames(
                Schema.createRecord(current.getName(), doc, current.getNamespace(), current.isError(), fields),
                current);
    }

    /** Returns the offered field of the same name or alias in any letter case, or else the field itself. */
    private static Schema.Field twinOf(Schema.Field field, Schema offered) {
        Schema.Field sameName = offered.getField(field.name());
        return sameName != null
                ? sameName
                : offered.getFields().stream()
                        .filter(other -> other.name().equalsIgnoreCase(field.name())
                                || other.aliases().contains(field.name())
                                || field.aliases().contains(other.name()))
                        .findFirst()
                        .orElse(field);
    }

    private Schema.Field field(Schema.Field current, Schema.Field offered, String prefix, boolean isNew)
            throws InvalidSchemaException {
        Schema type = type(current.schema(), offered.schema(), prefix + current.name());
        JsonNode fallback = FieldDefaults.of(current.hasDefaultValue() ? current : offered);
        if (fallback == null && isNew) {
            fallback = NullNode.getInstance();
        }
        if (fallback != null
                && fallback.isNull()
                && type.getType() != Schema.Type.NULL
                && (isNew || !type.equals(current.schema()) || !current.hasDefaultValue())) {
            // Before Avro 1.12, a default must be of a union's first type.
            type = Schema.createUnion(
                    Stream.concat(Stream.of(Schema.create(Schema.Type.NULL)), HiveColumns.valueBranches(type).stream())
                            .toList());
        }
        String name = offered.aliases().contains(current.name()) ? offered.name() : current.name();
        // The default is not validated, since a table may have an invalid one that no file has needed.
        Schema.Field merged = Accessor.createField(
                name, type, current.doc() != null ? current.doc() : offered.doc(), fallback, false, current.order());
        Stream.concat(current.aliases().stream(), offered.aliases().stream()).forEach(merged::addAlias);
        merged.addAllProps(current);
        return merged;
    }

    private static Schema withNames(Schema merged, Schema current) {
        current.getAliases().forEach(merged::addAlias);
        return withProperties(merged, current);
    }

    private static Schema withProperties(Schema merged, Schema current) {
        merged.addAllProps(current);
        return merged;
    }

    private static InvalidSchemaException conflict(Schema current, Schema offered, String field) {
        return new InvalidSchemaException(
                "cannot be merged: field \"%s\" is %s in the table and %s in the file, and neither widens to the other. Keep the type, or add a new field"
                        .formatted(
                                field,
                                Ascii.truncate(current.toString(), 100, "..."),
                                Ascii.truncate(offered.toString(), 100, "...")));
    }
}
