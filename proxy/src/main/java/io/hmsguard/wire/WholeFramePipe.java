package io.hmsguard.wire;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;

/**
 * Thrift's framed transport. Some peers cannot read a message that spans frames, so this holds what is written until the
 * message ends. One that outgrows the room for that goes in several frames, which most peers can read.
 */
public final class WholeFramePipe extends Pipe.Layer {
    /** The largest frame that Thrift accepts by default. */
    private static final int MAX_FRAME_BYTES = 16_384_000;

    /** All frames that are held, in the whole process. */
    private static final Semaphore HELD_KIB =
            new Semaphore(Ints.saturatedCast(Runtime.getRuntime().maxMemory() / 8 / 1024));

    private final Pipe smallFrames;
    private final Semaphore allowanceKib;
    private MessageBuffer frame;
    private boolean streaming;

    public WholeFramePipe(Pipe below) {
        this(below, HELD_KIB);
    }

    WholeFramePipe(Pipe below, Semaphore allowanceKib) {
        super(below);
        this.smallFrames = new FramedPipe(below);
        this.allowanceKib = allowanceKib;
        this.frame = new MessageBuffer(allowanceKib);
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        return smallFrames.read(into);
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        if (!frame.written().hasRemaining()) {
            frame.write(ByteBuffer.allocate(Integer.BYTES)); // for the length
        }
        if (!streaming && !frame.tryWrite(bytes, Integer.BYTES + MAX_FRAME_BYTES)) {
            streaming = true;
            sendHeld();
        }
        if (streaming) {
            smallFrames.write(bytes);
        }
    }

    @Override
    public void endMessage() throws IOException {
        streaming = false;
        sendHeld();
    }

    private void sendHeld() throws IOException {
        ByteBuffer held = frame.written();
        int length = held.remaining() - Integer.BYTES;
        if (length > 0) {
            below.write(held.putInt(0, length));
            frame.close();
            frame = new MessageBuffer(allowanceKib);
        }
    }

    @Override
    public void close() throws IOException {
        frame.close();
        super.close();
    }
}
