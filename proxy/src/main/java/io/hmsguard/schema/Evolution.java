package io.hmsguard.schema;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.hmsguard.config.Compatibility;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.Incompatibility;

/** Judges a next schema by Avro's own checker, and puts what that finds in words: the field, the reason, the remedy. */
public final class Evolution {
    /** An earlier schema, and what to call it. */
    public record Earlier(String name, AvroSchema schema) {}

    /** Whether the next schema is the reader or the writer. */
    private enum Direction {
        BACKWARD,
        FORWARD
    }

    private final Direction direction;
    private final Earlier earlier;
    private final AvroSchema next;
    private final Set<String> problems;

    private Evolution(Direction direction, Earlier earlier, AvroSchema next, Set<String> problems) {
        this.next = next;
        this.direction = direction;
        this.earlier = earlier;
        this.problems = problems;
    }

    /** One sentence or two for each fault, against the newest version that has any. The versions come oldest first. */
    public static List<String> problems(AvroSchema next, List<Earlier> versions, Compatibility demanded) {
        Set<String> problems = new LinkedHashSet<>();
        int checked = demanded == demanded.transitive() ? versions.size() : Math.min(1, versions.size());
        for (Earlier version : Lists.reverse(versions).subList(0, checked)) {
            if (demanded.isBackward()) {
                new Evolution(Direction.BACKWARD, version, next, problems)
                        .check(next.avro(), version.schema.avro(), "");
            }
            if (demanded.isForward()) {
                new Evolution(Direction.FORWARD, version, next, problems).check(version.schema.avro(), next.avro(), "");
            }
            if (!problems.isEmpty()) {
                break;
            }
        }
        return List.copyOf(problems);
    }

    private void check(Schema reader, Schema writer, String outerField) {
        for (Incompatibility fault : SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities()) {
            String field = fieldAt(reader, fault.getLocation(), outerField);
            if (fault.getType() != SchemaCompatibility.SchemaIncompatibilityType.MISSING_UNION_BRANCH
                    || !checkInsideUnion(fault, field)) {
                problems.add(describe(fault, field));
            }
        }
    }

    /** Avro says only that no branch fits. Where one is of the same kind, the fault is inside that. */
    private boolean checkInsideUnion(Incompatibility fault, String field) {

        boolean allHaveTwins = true;
        for (Schema written : branches(fault.getWriterFragment())) {
            if (!SchemaMerge.reads(fault.getReaderFragment(), written)) {
                Optional<Schema> twin = branches(fault.getReaderFragment()).stream()
                        .filter(branch -> branch.getFullName().equals(written.getFullName()))
                        .findFirst();
                twin.ifPresent(branch -> check(branch, written, field));
                allHaveTwins &= twin.isPresent();
            }
        }
        return allHaveTwins;
    }

    static List<Schema> branches(Schema type) {
        return type.isUnion() ? type.getTypes() : List.of(type);
    }

    /** Turns a pointer such as {@code /fields/2/type/fields/0} into {@code address.city}. */
    private static String fieldAt(Schema reader, String pointer, String outerField) {
        List<String> names = new ArrayList<>(outerField.isEmpty() ? List.of() : List.of(outerField));
        Schema type = reader;
        for (Iterator<String> steps = Splitter.on('/').split(pointer).iterator(); steps.hasNext(); ) {
            String step = steps.next();
            if (step.equals("fields") && steps.hasNext() && type.getType() == Schema.Type.RECORD) {
                Schema.Field field = type.getFields().get(Integer.parseInt(steps.next()));
                names.add(field.name());
                type = field.schema();
            } else if (step.equals("items") && type.getType() == Schema.Type.ARRAY) {
                type = type.getElementType();
            } else if (step.equals("values") && type.getType() == Schema.Type.MAP) {
                type = type.getValueType();
            }
        }
        return String.join(".", names);
    }

    private String describe(Incompatibility fault, String field) {
        boolean backward = direction == Direction.BACKWARD;
        Schema was = backward ? fault.getWriterFragment() : fault.getReaderFragment();
        Schema is = backward ? fault.getReaderFragment() : fault.getWriterFragment();
        String subject = field.isEmpty() ? "The record" : "Field \"" + field + "\"";
        String effect = backward
                ? ", so files written with " + earlier.name + " cannot be read. "
                : ", so a reader of " + earlier.name + " cannot read new files. ";
        return subject
                + switch (fault.getType()) {
                    case READER_FIELD_MISSING_DEFAULT_VALUE ->
                        backward
                                ? " is new and has no default" + effect + "Give it a default."
                                : " is removed and had no default" + effect + "Keep it.";
                    case TYPE_MISMATCH, MISSING_UNION_BRANCH ->
                        " changes from " + nameOf(typeOf(field, earlier.schema).orElse(was)) + " to "
                                + nameOf(typeOf(field, next).orElse(is)) + effect
                                + (backward
                                        ? "Keep or widen the type, or add a new field."
                                        : "Keep the type, and add a new field.");
                    case NAME_MISMATCH ->
                        " changes its type's name from " + was.getName() + " to " + is.getName() + effect
                                + (backward
                                        ? "Keep the name, or list the old one under \"aliases\"."
                                        : "Keep the name.");
                    case FIXED_SIZE_MISMATCH ->
                        " changes its size from " + was.getFixedSize() + " to " + is.getFixedSize() + effect
                                + "Keep the size.";
                    case MISSING_ENUM_SYMBOLS ->
                        (backward ? " loses" : " gains") + " the symbols " + fault.getMessage() + effect
                                + (backward
                                        ? "Keep them, or give the enum a default."
                                        : "Give the enum a default first.");
                };
    }

    /** Avro reports a union's branches one by one, but a person wants the field's whole type. */
    private static Optional<Schema> typeOf(String field, AvroSchema schema) {
        Optional<Schema> type = Optional.of(schema.avro());
        for (String name : Splitter.on('.').split(field)) {
            type = type.flatMap(outer -> recordsIn(outer)
                            .map(record -> record.getField(name))
                            .filter(Objects::nonNull)
                            .findFirst())
                    .map(Schema.Field::schema);
        }
        return type;
    }

    private static Stream<Schema> recordsIn(Schema type) {
        return switch (type.getType()) {
            case RECORD -> Stream.of(type);
            case UNION -> type.getTypes().stream().flatMap(Evolution::recordsIn);
            case ARRAY -> recordsIn(type.getElementType());
            case MAP -> recordsIn(type.getValueType());
            default -> Stream.empty();
        };
    }

    private static String nameOf(Schema type) {
        return switch (type.getType()) {
            case UNION -> type.getTypes().stream().map(Evolution::nameOf).collect(Collectors.joining(" or "));
            case ARRAY -> "array of " + nameOf(type.getElementType());
            case MAP -> "map of " + nameOf(type.getValueType());
            default -> type.getName();
        };
    }
}
