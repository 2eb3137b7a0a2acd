package io.hmsguard.relay;

import io.hmsguard.wire.Sink;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;

/**
 * A blocking socket with time-outs. A channel has none of its own, and emulating them costs extra system calls on every
 * read. So each operation only publishes its deadline, and the {@link Watchdog} closes a link that overstays it.
 */
final class Link implements ReadableByteChannel, Sink {
    private static final long NEVER = Long.MAX_VALUE;
    /** The JDK copies a heap buffer into a direct one of the same size, and keeps that with the thread. */
    private static final int HEAP_WRITE_BYTES = 32 * 1024;

    private final SocketChannel channel;
    private final Watchdog watchdog;
    private volatile long deadline = NEVER;
    private volatile boolean timedOut;
    private long patienceNanos;
    private long finalDeadline = NEVER;

    Link(SocketChannel channel, Watchdog watchdog, Duration patience) throws IOException {
        this.channel = channel;
        this.watchdog = watchdog;
        this.patienceNanos = patience.toNanos();
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        watchdog.watch(this);
    }

    /** How long any one read or write may block. */
    void setPatience(Duration patience) {
        patienceNanos = patience.toNanos();
    }

    /** Bounds all operations together, until {@link #clearTimeLimit}. */
    void limitTime(Duration limit) {
        finalDeadline = watchdog.now() + limit.toNanos();
    }

    void clearTimeLimit() {
        finalDeadline = NEVER;
    }

    void connect(InetSocketAddress address) throws IOException {
        arm();
        try {
            channel.connect(address);
        } catch (IOException e) {
            throw explained(e);
        } finally {
            deadline = NEVER;
        }
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        arm();
        try {
            return channel.read(into);
        } catch (IOException e) {
            throw explained(e);
        } finally {
            deadline = NEVER;
        }
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        int end = bytes.limit();
        try {
            while (bytes.position() < end) {
                arm();
                channel.write(
                        bytes.isDirect() ? bytes : bytes.limit(Math.min(end, bytes.position() + HEAP_WRITE_BYTES)));
            }
        } catch (IOException e) {
            throw explained(e);
        } finally {
            deadline = NEVER;
        }
    }

    /** Reads what has already arrived, if anything. */
    int readWithoutWaiting(ByteBuffer into) throws IOException {
        channel.configureBlocking(false);
        try {
            return channel.read(into);
        } finally {
            channel.configureBlocking(true);
        }
    }

    void shutdownOutput() throws IOException {
        channel.shutdownOutput();
    }

    private void arm() throws SocketTimeoutException {
        long now = watchdog.now();
        if (now > finalDeadline) {
            // A peer that never lets a read block would otherwise never meet the watchdog.
            throw new SocketTimeoutException("timed out");
        }
        deadline = Math.min(finalDeadline, now + patienceNanos);
    }

    private IOException explained(IOException failure) {
        return timedOut ? new SocketTimeoutException("timed out") : failure;
    }

    void closeIfOverdue(long now) {
        if (now > deadline) {
            timedOut = true;
            close();
        }
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public void close() {
        watchdog.forget(this);
        try {
            channel.close();
        } catch (IOException e) {
            // The descriptor is released either way.
        }
    }
}
