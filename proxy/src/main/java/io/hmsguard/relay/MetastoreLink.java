package io.hmsguard.relay;

import com.google.common.net.HostAndPort;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.ConnectionException.Kind;
import io.hmsguard.wire.BufferPool;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.WireReader;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;

/** A link to a metastore. Its failures are {@link ConnectionException}s, so that they are never taken for a client's. */
final class MetastoreLink implements ReadableByteChannel, Sink {
    /** Guards the stack only. Real replies are nested about ten deep. */
    private static final int MAX_REPLY_NESTING = 512;

    private final Link link;
    private final HostAndPort address;
    private final WireReader replies;

    MetastoreLink(Link link, HostAndPort address, BufferPool buffers) {
        this.link = link;
        this.address = address;
        this.replies = new WireReader(this, buffers, Long.MAX_VALUE, MAX_REPLY_NESTING);
    }

    Link link() {
        return link;
    }

    WireReader replies() {
        return replies;
    }

    @Override
    public int read(ByteBuffer into) throws ConnectionException {
        try {
            int count = link.read(into);
            if (count < 0) {
                throw new EOFException("it closed the connection");
            }
            return count;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void write(ByteBuffer bytes) throws ConnectionException {
        try {
            link.write(bytes);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private ConnectionException failure(IOException cause) {
        return cause instanceof SocketTimeoutException
                ? new ConnectionException(Kind.TIMED_OUT, "the metastore at " + address + " did not answer in time")
                : new ConnectionException(Kind.LOST, "lost the metastore at " + address + ": " + cause.getMessage());
    }

    ConnectionException garbled(String problem) {
        return new ConnectionException(
                Kind.GARBLED,
                "cannot read a reply from " + address + ": " + problem + ". Is it a metastore on plain binary Thrift?");
    }

    @Override
    public boolean isOpen() {
        return link.isOpen();
    }

    @Override
    public void close() {
        link.close();
        replies.close();
    }
}
