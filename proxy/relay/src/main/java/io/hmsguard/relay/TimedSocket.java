package io.hmsguard.relay;

import io.hmsguard.wire.Pipe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A blocking socket with time-outs. A channel has none of its own, and emulating them costs extra system calls on every
 * read. So each operation only publishes its deadline, and the {@link DeadlineTimer} closes a link that overstays it.
 */
final class TimedSocket implements Pipe {
    private static final long NEVER = Long.MAX_VALUE;
    /** The JDK copies a heap buffer into a direct one of the same size, and keeps that with the thread. */
    private static final int HEAP_WRITE_BYTES = 32 * 1024;

    private static final int TLS_RECORD_BYTES = 16 * 1024;

    /** Puts TLS over a socket. */
    interface TlsLayer {
        SSLSocket over(Socket socket) throws IOException;
    }

    private final SocketChannel channel;
    private final DeadlineTimer deadlines;
    private volatile long deadline = NEVER;
    private volatile boolean timedOut;
    private @Nullable SSLSocket tls;
    private long timeoutNanos;
    private long laterTimeoutNanos;
    private long finalDeadline = NEVER;

    TimedSocket(SocketChannel channel, DeadlineTimer deadlines, Duration timeout) throws IOException {
        this.channel = channel;
        this.deadlines = deadlines;
        setTimeout(timeout);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        deadlines.watch(this);
    }

    /** Sets how long any one read or write may block. */
    void setTimeout(Duration timeout) {
        setTimeout(timeout, timeout);
    }

    /** Sets a separate time-out for the next read, since a layer above may read a whole message in one call. */
    void setTimeout(Duration forNextRead, Duration afterwards) {
        timeoutNanos = forNextRead.toNanos();
        laterTimeoutNanos = afterwards.toNanos();
    }

    /** Bounds all operations together, until {@link #clearTimeLimit}. */
    void limitTime(Duration limit) {
        finalDeadline = deadlines.now() + limit.toNanos();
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
            return tls == null ? channel.read(into) : readSecurely(tls, into);
        } catch (IOException e) {
            throw explained(e);
        } finally {
            timeoutNanos = laterTimeoutNanos;
            deadline = NEVER;
        }
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        int end = bytes.limit();
        try {
            while (bytes.position() < end) {
                arm();
                if (tls != null) {
                    byte[] piece = new byte[Math.min(bytes.remaining(), TLS_RECORD_BYTES)];
                    bytes.get(piece);
                    tls.getOutputStream().write(piece);
                    continue;
                }
                channel.write(piece(bytes, end));
            }
        } catch (IOException e) {
            throw explained(e);
        } finally {
            deadline = NEVER;
        }
    }

    /**
     * Writes what the peer takes within that time, and returns how long it waited. Under TLS a write cannot be left half
     * done, so this writes nothing. The time is the system's, since it is spent in the kernel.
     */
    long writeWithin(ByteBuffer bytes, long nanos) throws IOException {
        if (tls != null) {
            return 0;
        }
        int end = bytes.limit();
        long waited = 0;
        channel.configureBlocking(false);
        try {
            while (bytes.position() < end) {
                channel.write(piece(bytes, end));
                if (bytes.hasRemaining()) {
                    if (waited >= nanos) {
                        break;
                    }
                    waited += awaitRoom(nanos - waited);
                }
            }
            return waited;
        } finally {
            bytes.limit(end);
            channel.configureBlocking(true);
        }
    }

    private long awaitRoom(long nanos) throws IOException {
        long start = System.nanoTime();
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_WRITE);
            selector.select(Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanos)));
        }
        return System.nanoTime() - start;
    }

    private static ByteBuffer piece(ByteBuffer bytes, int end) {
        return bytes.isDirect() ? bytes : bytes.limit(Math.min(end, bytes.position() + HEAP_WRITE_BYTES));
    }

    /** Reads what has already arrived, if anything. */
    int readWithoutWaiting(ByteBuffer into) throws IOException {
        if (tls != null) {
            return pollSecurely(tls, into);
        }
        channel.configureBlocking(false);
        try {
            return channel.read(into);
        } finally {
            channel.configureBlocking(true);
        }
    }

    void shutdownOutput() throws IOException {
        (tls == null ? channel.socket() : tls).shutdownOutput();
    }

    /** From now on, all reads and writes go through TLS. */
    void startTls(TlsLayer layer) throws IOException {
        arm();
        try {
            SSLSocket secure = layer.over(channel.socket());
            secure.startHandshake();
            tls = secure;
        } catch (IOException e) {
            throw explained(e);
        } finally {
            deadline = NEVER;
        }
    }

    private static int readSecurely(SSLSocket tls, ByteBuffer into) throws IOException {
        byte[] piece = new byte[Math.min(into.remaining(), TLS_RECORD_BYTES)];
        int count = tls.getInputStream().read(piece);
        into.put(piece, 0, Math.max(0, count));
        return count;
    }

    private static int pollSecurely(SSLSocket tls, ByteBuffer into) throws IOException {
        tls.setSoTimeout(1);
        try {
            return readSecurely(tls, into);
        } catch (SocketTimeoutException nothingYet) {
            return 0;
        } finally {
            tls.setSoTimeout(0);
        }
    }

    private void arm() throws SocketTimeoutException {
        long now = deadlines.now();
        if (now > finalDeadline) {
            // A peer that sends steadily never blocks a read, so the DeadlineTimer alone would miss it.
            throw new SocketTimeoutException("timed out");
        }
        deadline = Math.min(finalDeadline, now + timeoutNanos);
    }

    private IOException explained(IOException failure) {
        return timedOut ? new SocketTimeoutException("timed out") : failure;
    }

    void closeIfOverdue(long now) {
        if (now > deadline) {
            timeOut();
        }
    }

    /** Any thread may call this method. */
    void timeOut() {
        timedOut = true;
        close();
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public void close() {
        deadlines.forget(this);
        try {
            channel.close();
        } catch (IOException e) {
            // The descriptor is released either way.
        }
    }
}
