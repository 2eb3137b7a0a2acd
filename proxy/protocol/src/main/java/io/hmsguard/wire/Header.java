package io.hmsguard.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.thrift.protocol.TMessageType;

/**
 * The start of a message in Thrift's binary protocol. The type is one of {@link TMessageType}. The strict form is a
 * version and type, the method, and the sequence number; the old form is the method, one byte of type, and the number.
 * The guard writes only the strict form, as a metastore does.
 */
public record Header(String method, byte type, int sequence) {
    static final int VERSION = 0x80010000;
    static final int VERSION_MASK = 0xffff0000;

    /** Returns the size of the header that starts at that offset, in either form. */
    static int sizeAt(ByteBuffer bytes, int start) {
        int first = bytes.getInt(start);
        return first < 0 ? 12 + bytes.getInt(start + 4) : 9 + first;
    }

    public Header withType(byte other) {
        return new Header(method, other, sequence);
    }

    public boolean answers(Header call) {
        return sequence == call.sequence && method.equals(call.method);
    }

    public ByteBuffer encode() {
        byte[] name = method.getBytes(UTF_8);
        return ByteBuffer.allocate(12 + name.length)
                .putInt(VERSION | type)
                .putInt(name.length)
                .put(name)
                .putInt(sequence)
                .flip();
    }
}
