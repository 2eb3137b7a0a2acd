package io.hmsguard.wire;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Collects one message in memory. It grows with the bytes that arrive, never with a length that they declare, and
 * growth beyond a small size draws on the {@link MemoryBudget}. Closing it returns that.
 */
public final class MessageBuffer implements Sink, Closeable {
    private static final int FREE_BYTES = BufferPool.SMALL_BYTES;
    /** Each byte counts this many times, because growing the buffer and editing the message both make copies. */
    static final int COPIES = 6;

    private final MemoryBudget budget;
    private final long maxBytes;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private long taken;

    public MessageBuffer(long maxBytes) {
        this(MemoryBudget.HEAP, maxBytes);
    }

    public MessageBuffer(MemoryBudget budget, long maxBytes) {
        this.budget = budget;
        this.maxBytes = maxBytes;
    }

    /** Reads a message that its reader will soon drop, so it counts against the budget only while it arrives. */
    public static Message readSmall(Header header, WireReader reader, long maxBytes) throws IOException {
        try (MessageBuffer buffer = new MessageBuffer(maxBytes)) {
            return buffer.read(header, reader);
        }
    }

    /** Reads the rest of the message whose header has just been read. */
    public Message read(Header header, WireReader reader) throws IOException {
        reader.copyMessageTo(this);
        reader.skipStruct();
        reader.finishMessage();
        return toMessage(header);
    }

    /** Returns the written bytes, which must be one whole message with that header. */
    public Message toMessage(Header header) {
        return new Message(header, written());
    }

    public ByteBuffer written() {
        return bytes.duplicate().flip();
    }

    @Override
    public void write(ByteBuffer more) throws WireException {
        if (!tryWrite(more)) {
            throw new WireException(
                    WireException.FaultKind.NO_MEMORY, "the guard has no memory left for large messages at the moment");
        }
    }

    /** Takes nothing, and returns false, if the message would be too large or the budget is spent. */
    public boolean tryWrite(ByteBuffer more) {
        if (isTooLargeWith(more)) {
            return false;
        } else if (more.remaining() > bytes.remaining()) {
            int capacity = Math.max(bytes.position() + more.remaining(), bytes.capacity() + bytes.capacity() / 2);
            long needed = (long) COPIES * Math.max(0, capacity - FREE_BYTES) - taken;
            if (needed > 0 && !budget.tryTake(needed)) {
                return false;
            }
            taken += needed;
            bytes = ByteBuffer.allocate(capacity).put(bytes.flip());
        }
        bytes.put(more);
        return true;
    }

    boolean isTooLargeWith(ByteBuffer more) {
        return more.remaining() > maxBytes - bytes.position();
    }

    @Override
    public void close() {
        budget.release(taken);
        taken = 0;
    }
}
