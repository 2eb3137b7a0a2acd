package io.hmsguard.wire;

import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;
import org.apache.thrift.protocol.TMessageType;

/** A whole message in memory, exactly as it travels. */
public final class Message {
    private final Header header;
    private final ByteBuffer bytes;

    /** The bytes must be one whole message with that header, which a {@link WireReader} has checked. */
    public Message(Header header, ByteBuffer bytes) {
        this.header = header;
        this.bytes = bytes;
    }

    public static Message of(Header header, Struct body) {
        return new Message(header, Value.join(header.encode(), body.toValue().bytes()));
    }

    /** Encodes a {@code TApplicationException} of the given type, which any method may return. */
    public static Message applicationError(Header call, int type, String text) {
        return of(
                call.withType(TMessageType.EXCEPTION),
                Struct.EMPTY.with(1, Value.string(text)).with(2, Value.i32(type)));
    }

    public Header header() {
        return header;
    }

    public Struct body() {
        int start = Header.sizeAt(bytes, 0);
        return new Struct(bytes.slice(start, bytes.limit() - start));
    }

    /** Returns the message with an edited body, or this message if the edit returns its input. */
    public Message edit(UnaryOperator<Struct> change) {
        Struct before = body();
        Struct after = change.apply(before);
        return after == before ? this : of(header, after);
    }

    /** Returns whether these bytes occur anywhere in the message, which is much cheaper than decoding its fields. */
    public boolean contains(byte[] text) {
        for (int at = 0; at <= bytes.limit() - text.length; at++) {
            if (bytes.get(at) == text[0] && bytes.slice(at, text.length).equals(ByteBuffer.wrap(text))) {
                return true;
            }
        }
        return false;
    }

    public ByteBuffer bytes() {
        return bytes.duplicate();
    }
}
