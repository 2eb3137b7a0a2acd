package io.hmsguard.relay;

import com.google.common.net.HostAndPort;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.ConnectionException.FailureKind;
import io.hmsguard.metastore.Reply;
import io.hmsguard.wire.BufferPool;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.WireException;
import io.hmsguard.wire.WireReader;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;

/** A link to a metastore. Its failures are {@link ConnectionException}s, so that they are never taken for a client's. */
final class MetastoreSocket implements Pipe {

    private static final byte TLS_ALERT = 0x15;

    private final TimedSocket link;
    private final Pipe pipe;
    private final HostAndPort address;
    private final UpstreamAddresses upstreams;
    private final WireReader replies;
    private byte firstByte;
    private long bytesRead;
    private volatile int failedChecksBeforeCall;

    /** The pipe is the socket itself, or the top layer over it. */
    MetastoreSocket(TimedSocket link, Pipe pipe, HostAndPort address, UpstreamAddresses upstreams, BufferPool buffers) {
        this.link = link;
        this.pipe = pipe;
        this.address = address;
        this.upstreams = upstreams;
        this.failedChecksBeforeCall = upstreams.failedChecks(address);
        this.replies = new WireReader(this, buffers, Long.MAX_VALUE, Reply.Streamed.MAX_NESTING);
    }

    HostAndPort address() {
        return address;
    }

    long bytesRead() {
        return bytesRead;
    }

    TimedSocket link() {
        return link;
    }

    /** Returns whether the metastore has failed a health check since the last call was sent. */
    boolean hasFailedCheck() {
        return upstreams.failedChecks(address) != failedChecksBeforeCall;
    }

    WireReader replies() {
        return replies;
    }

    @Override
    public int read(ByteBuffer into) throws ConnectionException {
        try {
            int count = pipe.read(into);
            if (count < 0) {
                throw new EOFException("it closed the connection");
            }
            firstByte = firstByte == 0 && count > 0 ? into.get(into.position() - count) : firstByte;
            bytesRead += count;
            return count;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void write(ByteBuffer bytes) throws ConnectionException {
        try {
            pipe.write(bytes);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void endMessage() throws ConnectionException {
        failedChecksBeforeCall = upstreams.failedChecks(address);
        try {
            pipe.endMessage();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private ConnectionException failure(IOException cause) {
        if (cause instanceof SocketTimeoutException) {
            return timedOut();
        }
        if (cause instanceof WireException fault && fault.kind() == WireException.FaultKind.NO_MEMORY) {
            return new ConnectionException(
                    FailureKind.LOST,
                    "cannot take a reply from " + address + ": " + fault.getMessage() + ". Raise -Xmx in JAVA_OPTS");
        }
        upstreams.markFailed(address); // A stopping metastore still accepts connections, and Hive retries only once.
        return new ConnectionException(
                FailureKind.LOST, "lost the metastore at " + address + ": " + cause.getMessage());
    }

    ConnectionException timedOut() {
        return new ConnectionException(
                FailureKind.TIMED_OUT, "the metastore at " + address + " did not answer in time");
    }

    ConnectionException garbled(String problem) {
        if (firstByte == TLS_ALERT) {
            return new ConnectionException(
                    FailureKind.GARBLED, "the metastore at " + address + " speaks TLS. Set metastore.tls");
        }
        return new ConnectionException(
                FailureKind.GARBLED,
                "cannot read a reply from " + address + ": " + problem
                        + ". Is it a metastore, and are metastore.protocol and metastore.transport right?");
    }

    @Override
    public boolean isOpen() {
        return link.isOpen();
    }

    @Override
    public void close() {
        try {
            pipe.close();
        } catch (IOException e) {
            // No layer holds data that a failed close could lose.
        }
        replies.close();
    }
}
