package io.hmsguard.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;

/**
 * Collects one message in memory. It grows with the bytes that arrive, never with a length that they declare, and
 * growth beyond a small size draws on an allowance shared with other connections. Closing it returns that.
 */
public final class MessageBuffer implements Sink, AutoCloseable {
    private static final int FREE_BYTES = BufferPool.SMALL_BYTES;
    private static final int KIB = 1024;

    private final Semaphore allowanceKib;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private int drawnKib;

    public MessageBuffer(Semaphore allowanceKib) {
        this.allowanceKib = allowanceKib;
    }

    /** Reads the rest of the message whose header has just been read. */
    public Message read(Header header, WireReader reader) throws IOException {
        reader.copyMessageTo(this);
        reader.skipStruct();
        reader.finishMessage();
        return toMessage(header);
    }

    /** What has been written, which must be one whole message with that header. */
    public Message toMessage(Header header) {
        return new Message(header, written());
    }

    public ByteBuffer written() {
        return bytes.duplicate().flip();
    }

    @Override
    public void write(ByteBuffer more) throws WireException {
        if (more.remaining() > bytes.remaining()) {
            grow(Math.max(bytes.position() + more.remaining(), bytes.capacity() + bytes.capacity() / 2));
        }
        bytes.put(more);
    }

    /** Takes nothing, and returns false, if the total would pass that size or the allowance is spent. */
    public boolean tryWrite(ByteBuffer more, int maxBytes) {
        if (more.remaining() > maxBytes - bytes.position()) {
            return false;
        }
        try {
            write(more);
            return true;
        } catch (WireException noMemory) {
            return false;
        }
    }

    private void grow(int capacity) throws WireException {
        int neededKib = Math.max(0, capacity - FREE_BYTES) / KIB - drawnKib;
        if (neededKib > 0 && !allowanceKib.tryAcquire(neededKib)) {
            throw new WireException(
                    WireException.Kind.NO_MEMORY, "the guard has no memory left for large messages at the moment");
        }
        drawnKib += neededKib;
        bytes = ByteBuffer.allocate(capacity).put(bytes.flip());
    }

    @Override
    public void close() {
        if (drawnKib > 0) {
            allowanceKib.release(drawnKib);
            drawnKib = 0;
        }
    }
}
