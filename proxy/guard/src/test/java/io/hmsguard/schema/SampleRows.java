package io.hmsguard.schema;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.jspecify.annotations.Nullable;

/** Rows that use all the room in their types, and between them each of two branches or symbols. */
final class SampleRows {
    static final int COUNT = 2;

    private static final long MILLIS = Instant.parse("2026-01-02T03:04:05Z").toEpochMilli();

    private SampleRows() {}

    static void write(String json, Path file) throws IOException {
        Schema schema = new Schema.Parser().setValidateDefaults(false).parse(json);
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.create(schema, file.toFile());
            for (int row = 0; row < COUNT; row++) {
                writer.append(value(schema, row));
            }
        }
    }

    private static @Nullable Object value(Schema type, int row) {
        String logical = String.valueOf(type.getProp("logicalType"));
        return switch (type.getType()) {
            case NULL -> null;
            case BOOLEAN -> row == 0;
            case INT -> logical.equals("date") ? (int) LocalDate.of(2026, 1, 2).toEpochDay() : 16_777_217 + row;
            case LONG ->
                logical.endsWith("millis") ? MILLIS : logical.endsWith("micros") ? MILLIS * 1000 : (1L << 53) + 1 + row;
            case FLOAT -> 1.5f;
            case DOUBLE -> Math.PI;
            case STRING -> "x".repeat(type.getObjectProp("maxLength") instanceof Integer length ? length : 200);
            case BYTES ->
                ByteBuffer.wrap(
                        type.getObjectProp("precision") instanceof Integer digits
                                ? new BigInteger("7".repeat(digits)).toByteArray()
                                : new byte[] {-1, -2});
            case FIXED -> new GenericData.Fixed(type, new byte[type.getFixedSize()]);
            case ENUM -> new GenericData.EnumSymbol(type, oneOf(type.getEnumSymbols(), row));
            case UNION -> value(oneOf(type.getTypes(), row), row);
            case ARRAY -> List.of(value(type.getElementType(), row));
            case MAP -> Map.of("k", value(type.getValueType(), row));
            case RECORD -> {
                GenericData.Record record = new GenericData.Record(type);
                type.getFields().forEach(field -> record.put(field.pos(), value(field.schema(), row)));
                yield record;
            }
        };
    }

    private static <T> T oneOf(List<T> choices, int row) {
        return choices.get(row % choices.size());
    }
}
