package io.hmsguard.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.thrift.protocol.TMessageType;

/** The start of a message in Thrift's strict binary protocol. The type is one of {@link TMessageType}. */
public record Header(String method, byte type, int sequence) {
    static final int VERSION = 0x80010000;
    static final int VERSION_MASK = 0xffff0000;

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
