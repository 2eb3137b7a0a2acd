package io.hmsguard.sandbox;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocolUtil;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;

/** A Thrift transport without size limits that can keep what it reads. It shares no code with the guard's parser. */
public final class MessageStream extends TTransport {
    private final TConfiguration configuration = new TConfiguration(Integer.MAX_VALUE, Integer.MAX_VALUE, 1000);
    private final InputStream in;
    private final OutputStream out;
    private @Nullable ByteArrayOutputStream recording;

    public MessageStream(InputStream in, OutputStream out) {
        this.in = in;
        this.out = out;
    }

    public byte[] receive() throws TException {
        startRecording();
        TBinaryProtocol protocol = new TBinaryProtocol(this);
        protocol.readMessageBegin();
        TProtocolUtil.skip(protocol, TType.STRUCT);
        return stopRecording();
    }

    public void send(byte[] bytes) throws TTransportException {
        write(bytes, 0, bytes.length);
        flush();
    }

    public byte[] call(byte[] request) throws TException {
        send(request);
        return receive();
    }

    void startRecording() {
        recording = new ByteArrayOutputStream();
    }

    byte[] stopRecording() {
        byte[] bytes = recording == null ? new byte[0] : recording.toByteArray();
        recording = null;
        return bytes;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws TTransportException {
        try {
            int count = in.read(buffer, offset, length);
            if (count < 0) {
                throw new TTransportException(TTransportException.END_OF_FILE, "the peer closed the connection");
            }
            if (recording != null) {
                recording.write(buffer, offset, count);
            }
            return count;
        } catch (IOException e) {
            throw new TTransportException(e);
        }
    }

    @Override
    public void write(byte[] buffer, int offset, int length) throws TTransportException {
        try {
            out.write(buffer, offset, length);
        } catch (IOException e) {
            throw new TTransportException(e);
        }
    }

    @Override
    public void flush() throws TTransportException {
        try {
            out.flush();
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
    public void resetMessageSizeAndConsumedBytes(long size) {}

    @Override
    public void checkReadBytesAvailable(long count) {}
}
