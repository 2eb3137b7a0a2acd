package io.hmsguard.relay;

import io.hmsguard.security.Tls;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.Sink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;

/** The client's side of a session, below any framing. It can look at bytes without taking them. */
final class ClientLink implements Pipe {
    private static final Duration LINGER = Duration.ofSeconds(2);
    private static final int AHEAD_BYTES = 512;

    private final Link link;

    /** What a look has read, and no reader has taken. */
    private final ByteBuffer ahead = ByteBuffer.allocate(AHEAD_BYTES).flip();

    ClientLink(Link link) {
        this.link = link;
    }

    /** Waits for that many bytes, and returns all that have come. Fewer are returned only if the stream has ended. */
    byte[] peek(int count) throws IOException {
        ahead.compact();
        try {
            while (ahead.position() < count && link.read(ahead) >= 0) {
                // Until there are enough.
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
        return ahead.hasRemaining() ? Pipe.Layer.transfer(ahead, into) : link.read(into);
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        link.write(bytes);
    }

    boolean hasLeft() {
        if (ahead.hasRemaining()) {
            return false;
        }
        try {
            return link.readWithoutWaiting(ahead.clear()) < 0;
        } catch (IOException e) {
            return true;
        } finally {
            ahead.flip();
        }
    }

    /** Writes them, and hangs up. */
    void sayLastWords(Sink layer, ByteBuffer words) {
        try {
            link.limitTime(LINGER);
            layer.write(words);
            layer.endMessage();
            hangUp();
        } catch (IOException e) {
            // The client did not stay to listen.
        }
    }

    /** Closing with input unread would reset the connection and destroy what was last written, so this reads on for a moment. */
    void hangUp() {
        try {
            link.limitTime(LINGER);
            link.shutdownOutput();
            ByteBuffer ignored = ByteBuffer.allocate(32 * 1024);
            while (link.read(ignored.clear()) >= 0) {
                // Until the client closes, or the time is up.
            }
        } catch (IOException e) {
            // The client did not stay to listen.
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
