package io.hmsguard.wire;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;

/** A transport over two functions, for the parts of Thrift that the guard uses as they are. It sets no limits of its own. */
public abstract class PipeTransport extends TTransport {
    private final TConfiguration configuration = new TConfiguration();

    /** Returns how many bytes it has read, or -1 at the end. */
    protected abstract int receive(ByteBuffer into) throws IOException;

    protected abstract void send(ByteBuffer bytes) throws IOException;

    /** Returns the I/O failure that a Thrift exception wraps, if there is one. */
    public static Optional<IOException> causeOf(TException failure) {
        return Optional.ofNullable(failure.getCause())
                .filter(IOException.class::isInstance)
                .map(IOException.class::cast);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws TTransportException {
        try {
            int count = receive(ByteBuffer.wrap(buffer, offset, length));
            if (count < 0) {
                throw new EOFException("the peer closed the connection");
            }
            return count;
        } catch (IOException e) {
            throw new TTransportException(e);
        }
    }

    @Override
    public void write(byte[] buffer, int offset, int length) throws TTransportException {
        try {
            send(ByteBuffer.wrap(buffer, offset, length));
        } catch (IOException e) {
            throw new TTransportException(e);
        }
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void open() {}

    @Override
    public void close() {}

    @Override
    public TConfiguration getConfiguration() {
        return configuration;
    }

    @Override
    public void updateKnownMessageSize(long size) {}

    @Override
    public void checkReadBytesAvailable(long count) {}

    @Override
    public void resetMessageSizeAndConsumedBytes(long size) {}
}
