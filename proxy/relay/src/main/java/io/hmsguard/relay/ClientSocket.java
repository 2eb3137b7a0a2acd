package io.hmsguard.relay;

import io.hmsguard.security.Tls;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.SpoolSpace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of a session, below any framing. It can look at bytes without taking them. One thread reads and
 * writes, and any may ask whether the client has left.
 */
final class ClientSocket implements Pipe {
    private static final Duration LINGER = Duration.ofSeconds(2);
    private static final int AHEAD_BYTES = 2048;

    private final TimedSocket link;

    /** Every use of the socket holds this lock, because {@link #hasLeft} makes it non-blocking for a moment. */
    private final Lock inUse = new ReentrantLock();

    /** These bytes have been peeked at, and no reader has taken them yet. */
    private final ByteBuffer ahead = ByteBuffer.allocate(AHEAD_BYTES).flip();

    private @Nullable ReplyBacklog backlog;
    private volatile boolean left;

    ClientSocket(TimedSocket link) {
        this.link = link;
    }

    /** Waits for that many bytes, and returns all that have come. Fewer are returned only if the stream has ended. */
    byte[] peek(int count) throws IOException {
        ahead.compact();
        try {
            while (ahead.position() < count && link.read(ahead) >= 0) {
                // The condition does the reading.
            }
        } finally {
            ahead.flip();
        }
        return Arrays.copyOf(ahead.array(), ahead.limit());
    }

    void acceptTls(Tls tls) throws IOException {
        byte[] consumed = peek(0);
        ahead.clear().flip();
        link.startTls(socket -> tls.accept(socket, consumed));
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        inUse.lock();
        try {
            return ahead.hasRemaining() ? Pipe.Layer.transfer(ahead, into) : link.read(into);
        } finally {
            inUse.unlock();
        }
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        inUse.lock();
        try {
            if (backlog == null) {
                link.write(bytes);
            } else {
                backlog.write(bytes);
            }
        } finally {
            inUse.unlock();
        }
    }

    /** Keeps writes from blocking, until {@link #sendBacklog} or {@link #dropBacklog}. */
    void keepBacklog(SpoolSpace spools) {
        backlog = new ReplyBacklog(link, spools);
    }

    void sendBacklog() throws IOException {
        inUse.lock();
        try {
            if (backlog != null) {
                backlog.send();
            }
        } finally {
            inUse.unlock();
        }
    }

    void dropBacklog() throws IOException {
        try (ReplyBacklog dropped = backlog) {
            backlog = null;
        }
    }

    /** Checks without blocking whether the client has left. The handshakes must be over. */
    boolean hasLeft() {
        if (!left && inUse.tryLock()) {
            try {
                left = left || readAheadToEnd();
            } finally {
                inUse.unlock();
            }
        }
        return left;
    }

    /** Reads past pending bytes, because Hive's client sends {@code shutdown} before it closes. */
    private boolean readAheadToEnd() {
        ahead.compact();
        try {
            int count = 1;
            while (count > 0 && ahead.hasRemaining()) {
                count = link.readWithoutWaiting(ahead);
            }
            return count < 0;
        } catch (IOException e) {
            return true;
        } finally {
            ahead.flip();
        }
    }

    void sendAndHangUp(Sink layer, ByteBuffer message) {
        try {
            link.limitTime(LINGER);
            layer.write(message);
            layer.endMessage();
            hangUp();
        } catch (IOException e) {
            // The client did not stay to listen.
        }
    }

    /** Closing with input unread would reset the connection and destroy what was last written, so this reads on for a moment. */
    void hangUp() {
        inUse.lock();
        try {
            link.limitTime(LINGER);
            link.shutdownOutput();
            ByteBuffer ignored = ByteBuffer.allocate(32 * 1024);
            while (link.read(ignored.clear()) >= 0) {
                // The input is discarded until the client closes or the time is up.
            }
        } catch (IOException e) {
            // The client did not stay to listen.
        } finally {
            inUse.unlock();
        }
    }

    @Override
    public boolean isOpen() {
        return link.isOpen();
    }

    @Override
    public void close() {
        link.close();
    }
}
