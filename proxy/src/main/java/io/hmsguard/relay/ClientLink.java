package io.hmsguard.relay;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;

/** The client's side of a session. */
final class ClientLink implements ReadableByteChannel {
    private static final Duration LINGER = Duration.ofSeconds(2);

    private final Link link;
    /** Holds the byte of a pipelined call that looking for the end of the stream found instead. */
    private final ByteBuffer readAhead = ByteBuffer.allocate(1);

    ClientLink(Link link) {
        this.link = link;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        if (readAhead.hasRemaining()) {
            return link.read(into);
        }
        into.put(readAhead.flip());
        readAhead.clear();
        return 1;
    }

    boolean hasLeft() {
        try {
            return readAhead.hasRemaining() && link.readWithoutWaiting(readAhead) < 0;
        } catch (IOException e) {
            return true;
        }
    }

    /** Closing with input unread would reset the connection and destroy the last words, so this drains for a moment. */
    void sayLastWords(ByteBuffer words) {
        try {
            link.limitTime(LINGER);
            link.write(words);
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
