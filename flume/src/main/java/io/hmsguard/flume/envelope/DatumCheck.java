package io.hmsguard.flume.envelope;

import io.hmsguard.flume.envelope.AvroInput.MalformedAvroException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;

/**
 * Walks binary Avro without building values, and as strictly as any reader of the file will. One instance serves one
 * message, and counts its values.
 */
final class DatumCheck {
    private final Schema schema;
    private final String schemaRole;
    private final MessageLimits limits;
    private long values;
    private String lastField = "";

    DatumCheck(Schema schema, String schemaRole, MessageLimits limits) {
        this.schema = schema;
        this.schemaRole = schemaRole;
        this.limits = limits;
    }

    /** Cuts the bytes into exactly that many datums. */
    List<byte[]> split(byte[] bytes, int count) throws Rejection {
        AvroInput in = new AvroInput(bytes);
        List<byte[]> datums = new ArrayList<>();
        try {
            for (int i = 0; i < count; i++) {
                int start = in.position();
                walk(in, schema, 0);
                datums.add(in.copyFrom(start));
            }
        } catch (MalformedAvroException e) {
            throw mismatch(e.getMessage() + (lastField.isEmpty() ? "" : ", near the field \"" + lastField + "\""));
        }
        if (in.remaining() > 0) {
            throw mismatch(in.remaining() + " of its " + bytes.length + " bytes are left over");
        }
        return datums;
    }

    private Rejection mismatch(String problem) {
        return Rejection.badPayload("the payload does not fit " + schemaRole + ": " + problem);
    }

    private void walk(AvroInput in, Schema type, int depth) throws MalformedAvroException, Rejection {
        if (depth > MessageLimits.MAX_DEPTH) {
            throw Rejection.overLimit("the payload is nested more than " + MessageLimits.MAX_DEPTH + " deep");
        }
        if (!type.isUnion()) {
            limits.checkValues(++values);
        }
        switch (type.getType()) {
            case NULL:
                break;
            case BOOLEAN:
                choice(in.readByte(), 2, "a boolean");
                break;
            case INT:
                in.readInt();
                break;
            case LONG:
                in.readLong();
                break;
            case FLOAT:
                in.skip(Float.BYTES);
                break;
            case DOUBLE:
                in.skip(Double.BYTES);
                break;
            case BYTES:
                in.skip(in.readInt());
                break;
            case STRING:
                in.readString();
                break;
            case FIXED:
                in.skip(type.getFixedSize());
                break;
            case ENUM:
                choice(in.readInt(), type.getEnumSymbols().size(), "an enum");
                break;
            case UNION:
                walk(
                        in,
                        type.getTypes().get(choice(in.readInt(), type.getTypes().size(), "a union")),
                        depth);
                break;
            case RECORD:
                for (Schema.Field field : type.getFields()) {
                    lastField = field.name();
                    walk(in, field.schema(), depth + 1);
                }
                break;
            case ARRAY:
            case MAP:
                walkBlocks(in, type, depth + 1);
                break;
        }
    }

    private void walkBlocks(AvroInput in, Schema type, int depth) throws MalformedAvroException, Rejection {
        boolean isMap = type.getType() == Schema.Type.MAP;
        for (long count = in.readInt(); count != 0; count = in.readInt()) {
            // A negative count is followed by the block's size, which readers trust when they skip the field.
            long size = count < 0 ? in.readLong() : 0;
            int start = in.position();
            for (long left = Math.abs(count); left > 0; left--) {
                if (isMap) {
                    in.readString();
                }
                walk(in, isMap ? type.getValueType() : type.getElementType(), depth);
            }
            if (count < 0 && in.position() - start != size) {
                throw new MalformedAvroException(
                        "a block claims " + size + " bytes and has " + (in.position() - start));
            }
        }
    }

    private static int choice(int index, int choices, String what) throws MalformedAvroException {
        if (index < 0 || index >= choices) {
            throw new MalformedAvroException(what + " has " + choices + " choices, and " + index + " is none of them");
        }
        return index;
    }
}
