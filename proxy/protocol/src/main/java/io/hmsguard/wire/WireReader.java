package io.hmsguard.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.wire.WireException.FaultKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import org.apache.thrift.protocol.TType;
import org.jspecify.annotations.Nullable;

/**
 * Reads unframed binary Thrift from a channel in constant memory, and copies what it has passed over to a sink.
 *
 * <p>An unframed message carries no length, so its end is found only by walking every field. The walk runs over one
 * buffer, in which {@code unsent <= position <= limit}:
 *
 * <pre>
 *   | already copied | walked, not yet copied | not yet walked | free |
 *                  unsent                  position          limit
 * </pre>
 *
 * When the walk needs more bytes, the walked ones go to the sink and the buffer is refilled. So a message's last bytes
 * reach the sink only in {@link #finishMessage}: a receiver never holds a complete message that broke a limit, and
 * whatever a caller learns during the walk, it learns before the receiver can act. Bytes of the next message stay in
 * the buffer, which is all that pipelining needs. This class is not thread-safe.
 */
public final class WireReader implements AutoCloseable {
    /** Reads one value at the reader's position, all of it. */
    public interface ValueReader {
        void read() throws IOException;
    }

    /** Either reads the field's value and returns true, or returns false to have it skipped. */
    public interface FieldReader {
        boolean read(int id, byte type) throws IOException;
    }

    private static final int MAX_METHOD_BYTES = 256;

    private final ReadableByteChannel source;
    private final BufferPool pool;
    private final long maxMessageBytes;
    private final int maxNesting;
    private final ByteBuffer small;

    private ByteBuffer buffer;
    private Sink sink = Sink.DISCARD;
    private @Nullable Sink tee;
    private int unsent;
    private int position;
    private int limit;
    /** Counts this message's bytes before the buffer's start. It is negative if the message starts inside the buffer. */
    private long messageBytesBefore;

    public WireReader(ReadableByteChannel source, BufferPool pool, long maxMessageBytes, int maxNesting) {
        this.source = source;
        this.pool = pool;
        this.maxMessageBytes = maxMessageBytes;
        this.maxNesting = maxNesting;
        this.small = pool.takeSmall();
        this.buffer = small;
    }

    /** Waits for the first byte of the next message. Returns false if the stream ends instead. */
    public boolean awaitMessage() throws IOException {
        return position < limit || refill(1);
    }

    /** Returns a byte ahead of the reader's position, without moving it. */
    public byte peek(int offset) throws IOException {
        require(offset + 1);
        return buffer.get(position + offset);
    }

    /** Takes either form of header, and leaves it to the metastore to take the old one or not. */
    public Header readHeader() throws IOException {
        require(4);
        int first = buffer.getInt(position);
        boolean strict = first < 0;
        if (strict ? (first & Header.VERSION_MASK) != Header.VERSION : first > MAX_METHOD_BYTES) {
            throw new WireException(FaultKind.MALFORMED, "it does not start as a message in Thrift's binary protocol");
        }
        int nameStart = strict ? 8 : 4;
        require(nameStart);
        int length = buffer.getInt(position + nameStart - 4);
        if (length < 0 || length > MAX_METHOD_BYTES) {
            throw new WireException(FaultKind.MALFORMED, "its method name claims a length of " + length + " bytes");
        }
        // The position moves only at the end, so that the whole header is still unsent for copyMessageTo.
        int size = Header.sizeAt(buffer, position);
        require(size);
        byte[] name = new byte[length];
        buffer.get(position + nameStart, name);
        byte type = strict ? (byte) first : buffer.get(position + nameStart + length);
        position += size;
        return new Header(new String(name, UTF_8), type, buffer.getInt(position - 4));
    }

    /** Reads the header, and has the first bytes of the body at hand for {@link #peek}. */
    public Header readReplyHeader() throws IOException {
        Header header = readHeader();
        int headerBytes = position - unsent;
        position = unsent;
        require(headerBytes + 1);
        if (buffer.get(position + headerBytes) != TType.STOP) {
            require(headerBytes + 3);
        }
        position += headerBytes;
        return header;
    }

    /** Copies the message, header included, to the sink as the walk goes on. Call it straight after the header. */
    public void copyMessageTo(Sink destination) {
        sink = destination;
    }

    /** Also copies the whole message as it is read, whatever is made of it. Call it straight after the header. */
    public void tee(Sink destination) {
        tee = destination;
    }

    /** Copies just the bytes that the reader walks over. */
    public void copy(Sink destination, ValueReader reader) throws IOException {
        Sink outer = sink;
        flush();
        sink = destination;
        reader.read();
        flush();
        sink = outer;
    }

    /** Ends the message after its body has been walked. Calling it again does nothing. */
    public void finishMessage() throws IOException {
        checkRoomFor(0);
        flush();
        sink.endMessage();
        sink = Sink.DISCARD;
        tee = null;
        messageBytesBefore = -position;
        if (isLarge() && limit - position <= small.capacity()) {
            ByteBuffer large = buffer;
            moveUnwalkedTo(small);
            pool.giveBack(large);
        }
    }

    public void skipStruct() throws IOException {
        skipStructs(1, 1);
    }

    public void skip(byte type) throws IOException {
        skip(type, 1);
    }

    public void readStruct(FieldReader fields) throws IOException {
        for (byte type = readByte(); type != TType.STOP; type = readByte()) {
            require(2);
            int id = buffer.getShort(position);
            position += 2;
            if (!fields.read(id, type)) {
                skip(type);
            }
        }
    }

    /** Reads a struct of which one field matters. */
    public void readField(int id, byte type, ValueReader reader) throws IOException {
        readStruct((fieldId, fieldType) -> {
            boolean wanted = fieldId == id && fieldType == type;
            if (wanted) {
                reader.read();
            }
            return wanted;
        });
    }

    /** Reads a list's header, and returns its size. */
    public int readListOf(byte elementType) throws IOException {
        byte actual = readByte();
        int size = readLength();
        if (size > 0 && actual != elementType) {
            throw new WireException(FaultKind.MALFORMED, "a list holds type " + actual + ", not " + elementType);
        }
        return size;
    }

    public void skipElements(byte type, int count) throws IOException {
        skipElements(type, count, 1);
    }

    public int readI32() throws IOException {
        require(4);
        position += 4;
        return buffer.getInt(position - 4);
    }

    public long readI64() throws IOException {
        require(8);
        position += 8;
        return buffer.getLong(position - 8);
    }

    /** Reads a map's header, and returns its size. */
    public int readMapOf(byte keyType, byte valueType) throws IOException {
        byte actual = readByte();
        int size = readListOf(valueType);
        if (size > 0 && actual != keyType) {
            throw new WireException(FaultKind.MALFORMED, "a map has keys of type " + actual + ", not " + keyType);
        }
        return size;
    }

    /** Reads a string of at most 16 KiB. The result is valid until the next read. */
    public ByteBuffer readShortBinary() throws IOException {
        int length = readLength();
        if (length > BufferPool.SMALL_BYTES) {
            throw new WireException(FaultKind.TOO_LARGE, "a name is " + length + " bytes long");
        }
        require(length);
        position += length;
        return buffer.slice(position - length, length);
    }

    private void skip(byte type, int depth) throws IOException {
        switch (type) {
            case TType.STRING -> skipBytes(readLength());
            case TType.STRUCT -> skipStruct(depth + 1);
            case TType.LIST, TType.SET -> {
                checkDepth(depth + 1);
                byte elementType = readByte();
                skipElements(elementType, readLength(), depth + 1);
            }
            case TType.MAP -> skipMap(depth + 1);
            default -> {
                int size = Skipper.fixedSize(type);
                if (size == 0) {
                    throw new WireException(FaultKind.MALFORMED, "it holds a value of the unknown type " + type);
                }
                skipBytes(size);
            }
        }
    }

    private void skipStruct(int depth) throws IOException {
        checkDepth(depth);
        while (true) {
            byte type = readByte();
            if (type == TType.STOP) {
                return;
            }
            skipBytes(2);
            skip(type, depth);
        }
    }

    private void skipElements(byte type, int count, int depth) throws IOException {
        if (type == TType.STRUCT) {
            skipStructs(count, depth + 1);
        } else {
            for (int i = 0; i < count; i++) {
                skip(type, depth);
            }
        }
    }

    private void skipStructs(int count, int depth) throws IOException {
        FastSkipper fast = new FastSkipper(buffer, limit);
        for (int i = 0; i < count; i++) {
            int end = fast.endOfStruct(position, maxNesting - depth + 1);
            if (end >= 0) {
                position = end;
            } else {
                skipStruct(depth);
                fast = new FastSkipper(buffer, limit);
            }
        }
    }

    private void skipMap(int depth) throws IOException {
        checkDepth(depth);
        byte keyType = readByte();
        byte valueType = readByte();
        for (int left = readLength(); left > 0; left--) {
            skip(keyType, depth);
            skip(valueType, depth);
        }
    }

    private byte readByte() throws IOException {
        require(1);
        return buffer.get(position++);
    }

    /** Reads a count of bytes or elements. An element takes at least a byte, so the size limit bounds both. */
    private int readLength() throws IOException {
        int length = readI32();
        if (length < 0) {
            throw new WireException(FaultKind.MALFORMED, "it declares the negative length " + length);
        }
        checkRoomFor(length);
        return length;
    }

    private void skipBytes(int count) throws IOException {
        int left = count;
        while (left > limit - position) {
            left -= limit - position;
            position = limit;
            require(1);
        }
        position += left;
    }

    private void checkDepth(int depth) throws WireException {
        if (depth > maxNesting) {
            throw new WireException(FaultKind.TOO_DEEP, "it is nested more than " + maxNesting + " levels deep");
        }
    }

    private void checkRoomFor(int count) throws WireException {
        if (messageBytesBefore + position + count > maxMessageBytes) {
            throw new WireException(FaultKind.TOO_LARGE, "it is larger than " + maxMessageBytes + " bytes");
        }
    }

    private void require(int count) throws IOException {
        if (limit - position < count && !refill(count)) {
            throw new WireException(FaultKind.TRUNCATED, "the connection ended in the middle of it");
        }
    }

    private boolean refill(int count) throws IOException {
        checkRoomFor(0);
        flush();
        boolean longMessage = limit == buffer.capacity() && messageBytesBefore + position > 0;
        ByteBuffer large = longMessage && !isLarge() ? pool.tryTakeLarge() : null;
        moveUnwalkedTo(large != null ? large : buffer);
        while (limit < count) {
            if (source.read(buffer.position(limit)) < 0) {
                return false;
            }
            limit = buffer.position();
        }
        return true;
    }

    private void moveUnwalkedTo(ByteBuffer target) {
        int unwalked = limit - position;
        if (unwalked > 0) {
            target.put(0, buffer, position, unwalked);
        }
        messageBytesBefore += position;
        buffer = target;
        unsent = 0;
        position = 0;
        limit = unwalked;
    }

    private void flush() throws IOException {
        if (position > unsent) {
            try {
                if (tee != null) {
                    tee.write(buffer.slice(unsent, position - unsent));
                }
                sink.write(buffer.limit(position).position(unsent));
            } finally {
                buffer.clear();
            }
            unsent = position;
        }
    }

    private boolean isLarge() {
        return buffer.capacity() > small.capacity();
    }

    /** Returns the buffers to the pool. Call it once, from the thread that reads. */
    @Override
    public void close() {
        if (isLarge()) {
            pool.giveBack(buffer);
        }
        pool.giveBack(small);
    }
}
