package io.hmsguard.wire;

import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Pools direct buffers, which are slow to allocate and to free. Every reader holds a small one. A few large ones go to
 * readers in the middle of a long message, so idle connections stay cheap and long replies take few system calls.
 */
public final class BufferPool {
    static final int SMALL_BYTES = 16 * 1024;
    private static final int LARGE_BYTES = 256 * 1024;
    private static final int LARGE_BUFFERS = 16;

    private final Deque<ByteBuffer> small = new ConcurrentLinkedDeque<>();
    private final Deque<ByteBuffer> large = new ConcurrentLinkedDeque<>();
    private final AtomicInteger largeUnmade = new AtomicInteger(LARGE_BUFFERS);

    ByteBuffer takeSmall() {
        ByteBuffer buffer = small.pollFirst();
        return buffer != null ? buffer : ByteBuffer.allocateDirect(SMALL_BYTES);
    }

    @Nullable
    ByteBuffer tryTakeLarge() {
        ByteBuffer buffer = large.pollFirst();
        if (buffer == null && largeUnmade.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            return ByteBuffer.allocateDirect(LARGE_BYTES);
        }
        return buffer;
    }

    void giveBack(ByteBuffer buffer) {
        (buffer.capacity() == SMALL_BYTES ? small : large).addFirst(buffer.clear());
    }
}
