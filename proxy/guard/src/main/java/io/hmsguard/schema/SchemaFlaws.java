package io.hmsguard.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;

/** Finds what engines reject in a schema that the guard's Avro accepts, by walking the JSON beside the parsed types. */
final class SchemaFlaws {
    private final Map<String, Schema> named = new LinkedHashMap<>();
    private final Set<String> flaws = new LinkedHashSet<>();

    SchemaFlaws(Schema record, JsonNode json) {
        walk(record, json);
    }

    /** Returns phrases that follow the words "the schema". */
    List<String> all() {
        return List.copyOf(flaws);
    }

    static String sameColumn(String name) {
        return "has two fields that Hive both calls \"" + name + "\"; rename one";
    }

    List<Schema> namedTypes() {
        return List.copyOf(named.values());
    }

    private void walk(Schema type, JsonNode json) {
        switch (type.getType()) {
            case RECORD, ENUM, FIXED -> walkNamed(type, json);
            case ARRAY -> walk(type.getElementType(), json.path("items"));
            case MAP -> walk(type.getValueType(), json.path("values"));
            case UNION -> {
                for (int i = 0; i < type.getTypes().size(); i++) {
                    walk(type.getTypes().get(i), json.path(i));
                }
            }
            default -> {}
        }
    }

    /** Avro 1.12 takes definitions in any order and number, and the 1.11 of Hive and Spark does not. */
    private void walkNamed(Schema type, JsonNode json) {
        String name = type.getFullName();
        if (!json.path("type").asText().matches("record|error|enum|fixed")) {
            if (!named.containsKey(name)) {
                flaws.add("uses the type " + name + " before it is defined, which Hive and Spark cannot parse; define"
                        + " it where it is first used");
            }
        } else if (named.putIfAbsent(name, type) != null) {
            flaws.add("defines the type " + name + " twice, which Hive and Spark cannot parse; after the first time,"
                    + " give only its name");
        } else if (type.getType() == Schema.Type.RECORD) {
            walkFields(type, json.path("fields"));
        }
    }

    private void walkFields(Schema record, JsonNode json) {
        Set<String> columns = new HashSet<>();
        for (Schema.Field field : record.getFields()) {
            String column = field.name().toLowerCase(Locale.ROOT);
            if (!columns.add(column)) {
                flaws.add(sameColumn(column));
            }
            if (FieldDefaults.isNonsense(field)) {
                flaws.add("is not valid Avro. Invalid default for field " + field.name()
                        + ": it is not a value of the field's type");
            }
            walk(field.schema(), json.path(field.pos()).path("type"));
        }
    }
}
