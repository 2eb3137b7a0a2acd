package io.hmsguard.wire;

import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TStruct;
import org.apache.thrift.protocol.TType;

/**
 * Rewrites messages from one of Thrift's protocols to another, a small step at a time, in memory that follows only their
 * nesting. A step reads all that it needs before it writes or changes anything, so one that finds its binary input cut
 * short can be taken again.
 */
final class Transcoder {
    private static final int MAX_NESTING = 512;
    private static final int CHUNK_BYTES = 4096;
    private static final TStruct STRUCT = new TStruct();

    /** A struct or container that is being read. A map's values alternate between the two types. */
    private static final class OpenContainer {
        final boolean struct;
        final byte even;
        final byte odd;
        long left;

        OpenContainer(boolean struct, byte even, byte odd, long left) {
            this.struct = struct;
            this.even = even;
            this.odd = odd;
            this.left = left;
        }
    }

    private final TProtocol in;
    private final TProtocol out;
    private final Deque<OpenContainer> open = new ArrayDeque<>();
    private byte nextType = TType.STOP;
    private int leftInString;

    Transcoder(TProtocol in, TProtocol out) {
        this.in = in;
        this.out = out;
    }

    boolean isBetweenMessages() {
        return open.isEmpty() && nextType == TType.STOP;
    }

    void step() throws TException, WireException {
        OpenContainer inner = open.peek();
        if (leftInString > 0) {
            byte[] chunk = new byte[Math.min(leftInString, CHUNK_BYTES)];
            int count = in.getTransport().read(chunk, 0, chunk.length);
            out.getTransport().write(chunk, 0, count);
            leftInString -= count;
        } else if (nextType != TType.STOP) {
            value(nextType);
            nextType = TType.STOP;
        } else if (inner == null) {
            out.writeMessageBegin(in.readMessageBegin());
            nextType = TType.STRUCT;
        } else if (inner.struct) {
            field();
        } else if (inner.left == 0) {
            open.pop();
        } else {
            nextType = inner.left-- % 2 == 0 ? inner.even : inner.odd;
            if (nextType == TType.STOP) {
                throw new WireException(WireException.FaultKind.MALFORMED, "it holds a value of the unknown type 0");
            }
        }
    }

    private void field() throws TException {
        TField field = in.readFieldBegin();
        if (field.type == TType.STOP) {
            out.writeFieldStop();
            in.readStructEnd();
            out.writeStructEnd();
            open.pop();
        } else {
            out.writeFieldBegin(field);
            nextType = field.type;
        }
    }

    private void value(byte type) throws TException, WireException {
        switch (type) {
            case TType.BOOL -> out.writeBool(in.readBool());
            case TType.BYTE -> out.writeByte(in.readByte());
            case TType.I16 -> out.writeI16(in.readI16());
            case TType.I32 -> out.writeI32(in.readI32());
            case TType.I64 -> out.writeI64(in.readI64());
            case TType.DOUBLE -> out.writeDouble(in.readDouble());
            case TType.UUID -> out.writeUuid(in.readUuid());
            case TType.STRING -> beginString();
            case TType.STRUCT -> {
                push(new OpenContainer(true, type, type, 0));
                in.readStructBegin();
                out.writeStructBegin(STRUCT);
            }
            case TType.LIST, TType.SET -> {
                TList list = in.readListBegin(); // Both protocols write a set as they do a list.
                push(new OpenContainer(false, list.elemType, list.elemType, list.size));
                out.writeListBegin(list);
            }
            case TType.MAP -> {
                TMap map = in.readMapBegin();
                push(new OpenContainer(false, map.keyType, map.valueType, 2L * map.size));
                out.writeMapBegin(map);
            }
            default ->
                throw new WireException(
                        WireException.FaultKind.MALFORMED, "it holds a value of the unknown type " + type);
        }
    }

    /** Streams a string, which Thrift would hold whole. Compact lengths lack the zigzag encoding of compact numbers. */
    private void beginString() throws TException, WireException {
        int read = in.readI32();
        int length = in instanceof TCompactProtocol ? (read << 1) ^ (read >> 31) : read;
        if (length < 0) {
            throw new WireException(WireException.FaultKind.MALFORMED, "it declares the negative length " + length);
        }
        out.writeI32(out instanceof TCompactProtocol ? (length >>> 1) ^ -(length & 1) : length);
        leftInString = length;
    }

    private void push(OpenContainer value) throws WireException {
        if (open.size() >= MAX_NESTING) {
            throw new WireException(
                    WireException.FaultKind.TOO_DEEP, "it is nested more than " + MAX_NESTING + " levels deep");
        }
        open.push(value);
    }
}
