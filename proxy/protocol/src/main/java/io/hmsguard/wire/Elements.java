package io.hmsguard.wire;

import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/** A read-only view of an encoded list. Its streams decode one element at a time, so their memory is constant. */
public final class Elements {
    private static final int HEADER_BYTES = 5;

    private final ByteBuffer bytes;

    Elements(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    public int size() {
        return bytes.getInt(1);
    }

    /** Returns the content of each string, or nothing if the list holds another type. */
    public Stream<ByteBuffer> binaries() {
        return elements(TType.STRING).map(element -> element.position(4).slice());
    }

    public Stream<String> strings() {
        return binaries().map(Value::text);
    }

    public Stream<Struct> structs() {
        return elements(TType.STRUCT).map(Struct::new);
    }

    public ByteBuffer bytes() {
        return bytes.duplicate();
    }

    private record ByteRange(int start, int end) {}

    private Stream<ByteBuffer> elements(byte type) {
        if (bytes.get(0) != type) {
            return Stream.empty();
        }
        Skipper skipper = new Skipper(bytes);
        return Stream.iterate(
                        new ByteRange(0, HEADER_BYTES), last -> new ByteRange(last.end, skipper.endOf(type, last.end)))
                .skip(1)
                .limit(size())
                .map(span -> bytes.slice(span.start, span.end - span.start));
    }
}
