package io.hmsguard.relay;

import io.hmsguard.wire.Spool;
import io.hmsguard.wire.SpoolSpace;
import io.hmsguard.wire.Value;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The part of a reply that its client is too slow to take. The metastore holds a whole reply until its last byte has been
 * read, so the guard reads on, and spools what it cannot pass on.
 */
final class ReplyBacklog implements Closeable {
    /** A reply of up to this size goes out after its seat is free. That takes fewer system calls than a write that cannot block. */
    private static final int SHORT_REPLY_BYTES = 16 * 1024;

    /** A reply waits this long in all for its client, before the rest is spooled. */
    private static final Duration PATIENCE = Duration.ofMillis(100);

    private static final int SPOOL_BYTES_IN_MEMORY = 256 * 1024;

    private final TimedSocket link;
    private final SpoolSpace spools;
    private ByteBuffer start = ByteBuffer.allocate(0);
    private boolean isLong;
    private long patienceNanos = PATIENCE.toNanos();
    private @Nullable Spool rest;

    ReplyBacklog(TimedSocket link, SpoolSpace spools) {
        this.link = link;
        this.spools = spools;
    }

    void write(ByteBuffer bytes) throws IOException {
        isLong |= start.remaining() + bytes.remaining() > SHORT_REPLY_BYTES;
        if (!isLong) {
            start = Value.join(start, bytes);
            bytes.position(bytes.limit());
        } else if (rest != null || !offer(start) || !offer(bytes)) {
            spool(bytes);
        }
    }

    private boolean offer(ByteBuffer bytes) throws IOException {
        if (bytes.hasRemaining()) {
            patienceNanos -= link.writeWithin(bytes, patienceNanos);
        }
        return !bytes.hasRemaining();
    }

    private void spool(ByteBuffer bytes) throws IOException {
        if (rest == null) {
            rest = spools.open(SPOOL_BYTES_IN_MEMORY);
        }
        try {
            rest.write(bytes);
        } catch (SpoolSpace.SpoolException noDisk) {
            // The client must still get its reply, so the metastore waits for it, as it would without the guard.
            send();
            link.write(bytes);
        }
    }

    /** Blocks until the client has taken everything. */
    void send() throws IOException {
        link.write(start);
        if (rest != null) {
            rest.copy(0, rest.size(), link);
            close();
        }
    }

    @Override
    public void close() throws IOException {
        if (rest != null) {
            rest.close();
            rest = null;
        }
    }
}
