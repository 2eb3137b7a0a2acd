package io.hmsguard.schema;

import io.hmsguard.schema.SchemaMismatch.MismatchKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/**
 * Finds what goes wrong in reading files of one schema with another, in Hive and Spark. Both resolve the two with Avro 1.11, and
 * then turn the record into a row with Hive's SerDe. Avro's own checker is no guide: it ignores logical types, passes
 * promotions that lose digits, and knows nothing of the SerDe. Each rule here has a case that is run on both engines.
 */
final class SchemaResolution {
    /** A field with its whole type on either side, which a message shows even for a mismatch deep inside it. */
    private record ComparedTypes(String path, Schema reader, Schema writer) {
        String below(String name) {
            return path.isEmpty() ? name : path + "." + name;
        }
    }

    private final List<SchemaMismatch> mismatches = new ArrayList<>();
    private final Set<String> aliased = new HashSet<>();
    private final Set<String> filled = new HashSet<>();

    /** This maps the full name of each writer's type that the reader renames to its new name. */
    private final Map<String, String> typeAliases = new HashMap<>();

    SchemaResolution(AvroSchema reader, AvroSchema writer) {
        List<Schema> named = reader.namedTypes();
        named.forEach(type -> type.getAliases().forEach(alias -> typeAliases.put(alias, type.getFullName())));
        ComparedTypes whole = new ComparedTypes("", reader.avro(), writer.avro());
        // Engines would not mind, but the files in a schema folder are told apart by this name.
        if (!hasSameShortName(reader.avro(), writer.avro())) {
            add(MismatchKind.OTHER_NAME, whole, "");
        }
        record(reader.avro(), writer.avro(), whole);
        boolean hasAliases = !typeAliases.isEmpty()
                || fieldsOf(named).anyMatch(field -> !field.aliases().isEmpty());
        if (hasAliases && !reader.avro().equals(writer.avro())) {
            fieldsOf(writer.namedTypes())
                    .filter(FieldDefaults::failsValidation)
                    .forEach(field -> add(
                            MismatchKind.ALIAS_MEETS_INVALID_DEFAULT,
                            new ComparedTypes(field.name(), field.schema(), field.schema()),
                            ""));
        }
    }

    List<SchemaMismatch> mismatches() {
        return mismatches;
    }

    /** Returns the paths of the reader's fields that get their values by an alias. */
    Set<String> aliased() {
        return aliased;
    }

    /** Returns the paths of the reader's fields that the files lack. */
    Set<String> filled() {
        return filled;
    }

    private static Stream<Schema.Field> fieldsOf(List<Schema> types) {
        return types.stream()
                .filter(type -> type.getType() == Schema.Type.RECORD)
                .flatMap(type -> type.getFields().stream());
    }

    private void add(MismatchKind kind, ComparedTypes compared, String detail) {
        mismatches.add(new SchemaMismatch(kind, compared.path, compared.reader, compared.writer, detail));
    }

    private void type(Schema reader, Schema writer, ComparedTypes compared) {
        if (reader.isUnion() || writer.isUnion()) {
            union(reader, writer, compared);
        } else if (!ValueTypes.decodes(reader, writer)) {
            add(MismatchKind.OTHER_TYPE, compared, "");
        } else {
            switch (reader.getType()) {
                case RECORD -> record(reader, writer, compared);
                case ARRAY -> type(reader.getElementType(), writer.getElementType(), compared);
                case MAP -> type(reader.getValueType(), writer.getValueType(), compared);
                case ENUM, FIXED -> enumOrFixed(reader, writer, compared);
                default -> value(reader, writer, compared);
            }
        }
    }

    private void value(Schema reader, Schema writer, ComparedTypes compared) {
        if (!ValueTypes.keepsValues(reader, writer)) {
            add(
                    ValueTypes.changesScale(reader, writer) ? MismatchKind.OTHER_SCALE : MismatchKind.OTHER_VALUES,
                    compared,
                    "");
        }
    }

    private void enumOrFixed(Schema reader, Schema writer, ComparedTypes compared) {
        ComparedTypes here = new ComparedTypes(compared.path, reader, writer);
        if (!hasSameShortName(reader, writer)) {
            add(MismatchKind.OTHER_NAME, here, "");
        } else if (reader.getType() == Schema.Type.ENUM) {
            List<String> missing = writer.getEnumSymbols().stream()
                    .filter(symbol -> !reader.hasEnumSymbol(symbol))
                    .toList();
            if (!missing.isEmpty()) {
                add(MismatchKind.MISSING_SYMBOLS, here, missing.toString());
            }
        } else if (reader.getFixedSize() != writer.getFixedSize()) {
            add(MismatchKind.OTHER_SIZE, here, "");
        } else {
            value(reader, writer, compared);
        }
    }

    private void union(Schema reader, Schema writer, ComparedTypes compared) {
        List<Schema> wanted = HiveColumns.valueBranches(reader);
        List<Schema> written = HiveColumns.valueBranches(writer);
        boolean tagged = HiveColumns.isUnionType(reader);
        if (writer.getType() == Schema.Type.NULL && reader.isNullable()) {
            return;
        }
        // A uniontype's value shows its branch's position, and the SerDe finds that branch by the value's class.
        if ((writer.isNullable() && !reader.isNullable())
                || tagged != HiveColumns.isUnionType(writer)
                || (tagged && !startsWith(wanted, written))) {
            add(MismatchKind.OTHER_TYPE, compared, "");
            return;
        }
        for (int i = 0; i < written.size(); i++) {
            if (reader.isUnion() && !isFoundIn(reader, wanted.get(i), writer, written.get(i))) {
                add(MismatchKind.OTHER_NAME, new ComparedTypes(compared.path, wanted.get(i), written.get(i)), "");
            } else {
                type(wanted.get(i), written.get(i), compared);
            }
        }
    }

    private boolean startsWith(List<Schema> wanted, List<Schema> written) {
        return wanted.size() >= written.size()
                && IntStream.range(0, written.size())
                        .allMatch(i -> wanted.get(i).getFullName().equals(nameAfterAliases(written.get(i))));
    }

    /** Avro looks for an enum or a fixed in a union by its full name, unless the two unions are alike. */
    private boolean isFoundIn(Schema reader, Schema wanted, Schema writer, Schema written) {
        boolean isEnum = written.getType() == Schema.Type.ENUM;
        if (wanted.getType() != written.getType()
                || !(isEnum || written.getType() == Schema.Type.FIXED)
                || wanted.getFullName().equals(nameAfterAliases(written))) {
            return true;
        }
        return writer.isUnion()
                && reader.getTypes().indexOf(wanted) == writer.getTypes().indexOf(written)
                && (!isEnum || wanted.getEnumSymbols().equals(written.getEnumSymbols()));
    }

    private void record(Schema reader, Schema writer, ComparedTypes compared) {
        Map<String, Schema.Field> sources = sourcesOf(reader, writer, compared);
        Map<String, String> unread = new HashMap<>();
        Set<Schema.Field> read = new HashSet<>(sources.values());
        writer.getFields().stream()
                .filter(field -> !read.contains(field))
                .forEach(field -> unread.put(field.name().toLowerCase(Locale.ROOT), field.name()));
        for (Schema.Field field : reader.getFields()) {
            Schema.Field source = sources.get(field.name());
            ComparedTypes here = new ComparedTypes(
                    compared.below(field.name()), field.schema(), (source == null ? field : source).schema());
            if (source == null) {
                Stream.concat(Stream.of(field.name()), field.aliases().stream())
                        .flatMap(name -> Stream.ofNullable(unread.get(name.toLowerCase(Locale.ROOT))))
                        .findFirst()
                        .ifPresentOrElse(name -> add(MismatchKind.OTHER_CASE, here, name), () -> fill(field, here));
                continue;
            }
            if (!source.name().equals(field.name())) {
                aliased.add(here.path);
                if (ValueTypes.needsFileSchema(field.schema())) {
                    add(MismatchKind.ALIAS_NEEDS_FILE_SCHEMA, here, source.name());
                }
            }
            type(field.schema(), source.schema(), here);
        }
    }

    /** Returns the writer's field for each of the reader's fields that has one. */
    private Map<String, Schema.Field> sourcesOf(Schema reader, Schema writer, ComparedTypes compared) {
        Map<String, Schema.Field> sources = new HashMap<>();
        Set<String> claimed = new HashSet<>();
        for (Schema.Field field : reader.getFields()) {
            List<Schema.Field> candidates = Stream.concat(Stream.of(field.name()), field.aliases().stream())
                    .distinct()
                    .flatMap(name -> Stream.ofNullable(writer.getField(name)))
                    .toList();
            for (Schema.Field source : candidates) {
                ComparedTypes here = new ComparedTypes(compared.below(field.name()), field.schema(), source.schema());
                // Avro applies a record's field aliases only to a record of the same full name.
                if (!source.name().equals(field.name()) && !reader.getFullName().equals(nameAfterAliases(writer))) {
                    add(MismatchKind.OTHER_NAME, new ComparedTypes(compared.path, reader, writer), "");
                } else if (!claimed.add(source.name()) || sources.containsKey(field.name())) {
                    add(MismatchKind.AMBIGUOUS_ALIAS, here, source.name());
                }
                sources.putIfAbsent(field.name(), source);
            }
        }
        return sources;
    }

    private void fill(Schema.Field field, ComparedTypes compared) {
        filled.add(compared.path);
        if (!field.hasDefaultValue()) {
            add(MismatchKind.NO_DEFAULT, compared, "");
        } else if (!FieldDefaults.canFill(field)) {
            add(
                    MismatchKind.UNUSABLE_DEFAULT,
                    compared,
                    FieldDefaults.branchOf(field).map(Schema::getName).orElse(""));
        } else if (FieldDefaults.needsFileSchema(field)) {
            add(MismatchKind.DEFAULT_NEEDS_FILE_SCHEMA, compared, "");
        }
    }

    private String nameAfterAliases(Schema written) {
        return typeAliases.getOrDefault(written.getFullName(), written.getFullName());
    }

    private boolean hasSameShortName(Schema reader, Schema writer) {
        String name = nameAfterAliases(writer);
        return reader.getName().equals(name.substring(name.lastIndexOf('.') + 1));
    }
}
