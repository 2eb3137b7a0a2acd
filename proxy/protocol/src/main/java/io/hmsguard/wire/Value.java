package io.hmsguard.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteSource;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.thrift.protocol.TType;

/** One encoded Thrift value. The type is one of {@link TType}. */
public record Value(byte type, ByteBuffer bytes) {
    @Override
    public ByteBuffer bytes() {
        return bytes.duplicate();
    }

    public static Value i16(int number) {
        return new Value(TType.I16, ByteBuffer.allocate(2).putShort(0, (short) number));
    }

    public static Value i32(int number) {
        return new Value(TType.I32, ByteBuffer.allocate(4).putInt(0, number));
    }

    public static Value i64(long number) {
        return new Value(TType.I64, ByteBuffer.allocate(8).putLong(0, number));
    }

    public static Value bool(boolean value) {
        return new Value(TType.BOOL, ByteBuffer.allocate(1).put(0, (byte) (value ? 1 : 0)));
    }

    public static Value string(String text) {
        return binary(UTF_8.encode(text));
    }

    public static Value binary(ByteBuffer content) {
        return new Value(TType.STRING, join(i32(content.remaining()).bytes, content));
    }

    public static Value strings(List<String> texts) {
        return list(TType.STRING, texts.stream().map(Value::string).toList());
    }

    public static Value list(byte elementType, List<Value> elements) {
        ByteBuffer[] parts = new ByteBuffer[elements.size() + 1];
        parts[0] = listHeader(elementType, elements.size());
        for (int i = 0; i < elements.size(); i++) {
            parts[i + 1] = elements.get(i).bytes;
        }
        return new Value(TType.LIST, join(parts));
    }

    /** Each entry is an encoded key and then its value. */
    static Value stringMap(List<ByteBuffer> entries) {
        ByteBuffer header = mapHeader(TType.STRING, TType.STRING, entries.size());
        return new Value(TType.MAP, join(header, join(entries.toArray(ByteBuffer[]::new))));
    }

    public static ByteBuffer mapHeader(byte keyType, byte valueType, int size) {
        return ByteBuffer.allocate(6).put(keyType).put(valueType).putInt(size).flip();
    }

    public static ByteBuffer listHeader(byte elementType, int size) {
        return ByteBuffer.allocate(5).put(elementType).putInt(size).flip();
    }

    public static ByteBuffer fieldHeader(int id, byte type) {
        return ByteBuffer.allocate(3).put(type).putShort((short) id).flip();
    }

    public static ByteBuffer stop() {
        return ByteBuffer.allocate(1);
    }

    public static ByteBuffer join(ByteBuffer... parts) {
        ByteBuffer whole = ByteBuffer.allocate(
                Arrays.stream(parts).mapToInt(ByteBuffer::remaining).sum());
        for (ByteBuffer part : parts) {
            whole.put(part.duplicate());
        }
        return whole.flip();
    }

    /** Returns a view of a heap buffer's remaining bytes. */
    public static ByteSource source(ByteBuffer bytes) {
        return ByteSource.wrap(bytes.array()).slice(bytes.arrayOffset() + (long) bytes.position(), bytes.remaining());
    }

    public static String text(ByteBuffer utf8) {
        byte[] bytes = new byte[utf8.remaining()];
        utf8.duplicate().get(bytes);
        return new String(bytes, UTF_8);
    }
}
