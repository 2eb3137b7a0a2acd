package io.hmsguard.testing;

import io.hmsguard.sandbox.Messages;
import java.nio.ByteBuffer;
import java.util.Random;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TSet;
import org.apache.thrift.protocol.TType;

/** Valid messages of any shape, by Thrift's own encoder. Some strings are longer than every buffer. */
public record RandomMessages(Random random) {
    private static final byte[] TYPES = {
        TType.BOOL,
        TType.BYTE,
        TType.I16,
        TType.I32,
        TType.I64,
        TType.DOUBLE,
        TType.STRING,
        TType.STRING,
        TType.STRUCT,
        TType.LIST,
        TType.SET,
        TType.MAP
    };
    private static final int CONTAINERS = 4;
    private static final int MAX_DEPTH = 5;

    public byte[] next(String method, byte type, int sequence) throws TException {
        return Messages.encode(new TMessage(method, type, sequence), out -> write(out, TType.STRUCT, 0));
    }

    private byte anyType(int depth) {
        return TYPES[random.nextInt(depth < MAX_DEPTH ? TYPES.length : TYPES.length - CONTAINERS)];
    }

    private void write(TProtocol out, byte type, int depth) throws TException {
        int size = random.nextInt(depth == 0 ? 12 : 5);
        switch (type) {
            case TType.BOOL -> out.writeBool(random.nextBoolean());
            case TType.BYTE -> out.writeByte((byte) random.nextInt());
            case TType.I16 -> out.writeI16((short) random.nextInt());
            case TType.I32 -> out.writeI32(random.nextInt());
            case TType.I64 -> out.writeI64(random.nextLong());
            case TType.DOUBLE -> out.writeDouble(random.nextDouble());

            case TType.STRING -> {
                byte[] bytes = new byte[random.nextInt(random.nextInt(40) == 0 ? 400_000 : 40)];
                random.nextBytes(bytes);
                out.writeBinary(ByteBuffer.wrap(bytes));
            }
            case TType.STRUCT -> {
                for (int i = 0; i < size; i++) {
                    byte fieldType = anyType(depth);
                    out.writeFieldBegin(new TField("", fieldType, (short) (random.nextInt(20) - 2)));
                    write(out, fieldType, depth + 1);
                }
                out.writeFieldStop();
            }
            case TType.MAP -> {
                TMap map = new TMap(anyType(depth), anyType(depth), size);
                out.writeMapBegin(map);
                for (int i = 0; i < size; i++) {
                    write(out, map.keyType, depth + 1);
                    write(out, map.valueType, depth + 1);
                }
            }
            default -> {
                byte element = anyType(depth);
                if (type == TType.SET) {
                    out.writeSetBegin(new TSet(element, size));
                } else {
                    out.writeListBegin(new TList(element, size));
                }
                // Elements often repeat, as partitions do.
                long seed = random.nextLong();
                for (int i = 0; i < size; i++) {
                    (random.nextBoolean() ? this : new RandomMessages(new Random(seed))).write(out, element, depth + 1);
                }
            }
        }
    }

    /** The length of the next piece of a stream: mostly a few bytes, sometimes many. */
    public int cut(int left) {
        return Math.min(left, 1 + random.nextInt(random.nextInt(4) == 0 ? 100_000 : 9));
    }
}
