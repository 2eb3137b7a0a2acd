package io.hmsguard.relay;

import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.Sink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;

/** Keeps a reply back so that it can be edited. If it outgrows the room for that, it streams on unchanged. */
final class HeldReply implements Sink, AutoCloseable {
    private static final int MAX_BYTES = 8 << 20;

    private final Sink client;
    private final MessageBuffer buffer;
    private boolean streaming;

    HeldReply(Sink client, Semaphore memoryKib) {
        this.client = client;
        this.buffer = new MessageBuffer(memoryKib);
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        if (!streaming && !buffer.tryWrite(bytes, MAX_BYTES)) {
            streaming = true;
            client.write(buffer.written());
        }
        if (streaming) {
            client.write(bytes);
        }
    }

    /** Call it once the whole reply has been written. */
    void release(Header header, UnaryOperator<Message> editor) throws IOException {
        if (!streaming) {
            client.write(editor.apply(buffer.toMessage(header)).bytes());
        }
    }

    @Override
    public void close() {
        buffer.close();
    }
}
