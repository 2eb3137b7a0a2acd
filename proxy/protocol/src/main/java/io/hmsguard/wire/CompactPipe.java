package io.hmsguard.wire;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.transport.TTransport;

/** Translates between Thrift's compact and binary protocols, so that the rest of the guard needs only the binary one. */
public final class CompactPipe extends Pipe.Layer {
    private static final int BUFFER_BYTES = 8192;

    /** One step of a {@link Transcoder} writes at most this many bytes. */
    private static final int STEP_BYTES = 4096;

    private static final int MAX_METHOD_BYTES = 256;
    private static final int NO_LIMIT = -1;

    /** Says that more binary input must be written before the next step can be taken. */
    private static final class NeedMoreInput extends IOException {
        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }

    private final ByteBuffer received = ByteBuffer.allocate(BUFFER_BYTES).flip();
    private final ByteBuffer decoded =
            ByteBuffer.allocate(BUFFER_BYTES + STEP_BYTES).flip();
    private final ByteBuffer encoded = ByteBuffer.allocate(BUFFER_BYTES + STEP_BYTES);
    private final Transcoder decoder;
    private final Transcoder encoder;
    private ByteBuffer unencoded = ByteBuffer.allocate(0);

    public CompactPipe(Pipe below) {
        super(below);
        TTransport incoming = new PipeTransport() {
            @Override
            protected int receive(ByteBuffer into) throws IOException {
                return received.hasRemaining() || refill() ? transfer(received, into) : -1;
            }

            @Override
            protected void send(ByteBuffer bytes) {
                decoded.put(bytes);
            }
        };
        TTransport outgoing = new PipeTransport() {
            @Override
            protected int receive(ByteBuffer into) throws NeedMoreInput {
                if (!unencoded.hasRemaining()) {
                    throw new NeedMoreInput();
                }
                return transfer(unencoded, into);
            }

            @Override
            protected void send(ByteBuffer bytes) {
                encoded.put(bytes);
            }
        };
        decoder = new Transcoder(
                new TCompactProtocol(incoming, MAX_METHOD_BYTES, NO_LIMIT), new TBinaryProtocol(incoming));
        encoder = new Transcoder(new TBinaryProtocol(outgoing), new TCompactProtocol(outgoing));
    }

    private boolean refill() throws IOException {
        int count = below.read(received.clear());
        received.flip();
        return count >= 0;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        if (!decoded.hasRemaining()) {
            if (decoder.isBetweenMessages() && !received.hasRemaining() && !refill()) {
                return -1;
            }
            decoded.clear();
            try {
                do {
                    decoder.step();
                } while (decoded.position() < BUFFER_BYTES && !decoder.isBetweenMessages());
            } catch (TException e) {
                IOException cause = PipeTransport.causeOf(e).orElseGet(() -> malformed(e));
                throw cause instanceof EOFException
                        ? new WireException(
                                WireException.FaultKind.TRUNCATED, "the connection ended in the middle of it")
                        : cause;
            } finally {
                decoded.flip();
            }
        }
        return transfer(decoded, into);
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        unencoded = Value.join(unencoded, bytes);
        bytes.position(bytes.limit());
        while (encodeStep()) {
            if (encoded.position() >= BUFFER_BYTES) {
                flush();
            }
        }
        flush();
        unencoded = Value.join(unencoded);
    }

    private boolean encodeStep() throws WireException {
        int start = unencoded.position();
        try {
            encoder.step();
            return true;
        } catch (TException e) {
            if (!(e.getCause() instanceof NeedMoreInput)) {
                throw malformed(e);
            }
            unencoded.position(start);
            return false;
        }
    }

    private void flush() throws IOException {
        if (encoded.position() > 0) {
            below.write(encoded.flip());
        }
        encoded.clear();
    }

    private static WireException malformed(TException failure) {
        return new WireException(
                WireException.FaultKind.MALFORMED,
                "it is not a message in Thrift's compact protocol: " + failure.getMessage());
    }
}
