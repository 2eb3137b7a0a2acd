package io.hmsguard.wire;

import com.google.common.util.concurrent.RateLimiter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Thrift's framed transport. Some peers cannot read a message that spans frames, so this holds what is written until the
 * message ends. One that outgrows the room for that goes in several frames, which most peers can read.
 */
public final class WholeFramePipe extends Pipe.Layer {
    /** Thrift accepts no larger frame by default. */
    private static final int MAX_FRAME_BYTES = 16_384_000;

    private static final Logger LOG = LoggerFactory.getLogger(WholeFramePipe.class);
    private static final RateLimiter WARNINGS = RateLimiter.create(1);

    private final Pipe smallFrames;
    private final Consumer<String> warnings;
    private final MemoryBudget budget;
    private MessageBuffer frame;
    private boolean streaming;

    public WholeFramePipe(Pipe below) {
        this(below, MemoryBudget.HEAP, WholeFramePipe::warn);
    }

    WholeFramePipe(Pipe below, MemoryBudget budget, Consumer<String> warnings) {
        super(below);
        this.warnings = warnings;
        this.smallFrames = new FramedPipe(below);
        this.budget = budget;
        this.frame = new MessageBuffer(budget, Integer.BYTES + MAX_FRAME_BYTES);
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        return smallFrames.read(into);
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        if (!frame.written().hasRemaining()) {
            frame.write(ByteBuffer.allocate(Integer.BYTES)); // The frame's length goes here.
        }
        if (!streaming && !frame.tryWrite(bytes)) {
            streaming = true;
            warnings.accept("A message goes in several frames, which some peers cannot read: " + whyNoRoom(bytes));
            sendHeld();
        }
        if (streaming) {
            smallFrames.write(bytes);
        }
    }

    private String whyNoRoom(ByteBuffer more) {
        return frame.isTooLargeWith(more)
                ? String.format(Locale.ROOT, "it is larger than %,d bytes. Ask for less at once", MAX_FRAME_BYTES)
                : "there is no memory to hold it whole. Give the guard a larger heap";
    }

    private static void warn(String line) {
        if (WARNINGS.tryAcquire()) {
            LOG.warn("{}", line);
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
            frame = new MessageBuffer(budget, Integer.BYTES + MAX_FRAME_BYTES);
        }
    }

    @Override
    public void close() throws IOException {
        frame.close();
        super.close();
    }
}
