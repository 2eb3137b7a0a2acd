package io.hmsguard.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes Thrift's frames, which SASL uses too: a length, then that many bytes. SASL peers read across frames,
 * so this class sends small ones. A plain frame streams through. A signed or encrypted (sealed) frame can be unwrapped
 * only whole, so it draws on the {@link MemoryBudget} as it arrives.
 */
public final class FramedPipe extends Pipe.Layer {
    /** Signs or encrypts a frame, and the reverse. */
    public interface Seal {
        byte[] wrap(byte[] plain) throws IOException;

        byte[] unwrap(byte[] sealed) throws IOException;

        /** Returns the memory that unwrapping a frame takes, in multiples of its size. */
        int heapToOpen();
    }

    /** This maximum is for a trusted peer. Its frames may have any size, and their declared length is reserved at once. */
    public static final long TRUSTED = Long.MAX_VALUE;

    /** This size stays below the 64 KB that SASL peers accept by default, with room for the signature. */
    private static final int SENT_BYTES = 32 * 1024;

    /** Unwrapping takes many times a frame's size, but only for a moment, so other frames wait for the memory. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final @Nullable Seal seal;
    private final long maxSealedBytes;
    private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
    private int leftInFrame;
    private ByteBuffer opened = ByteBuffer.allocate(0);
    private long drawn;

    public FramedPipe(Pipe below) {
        this(below, null, 0);
    }

    public FramedPipe(Pipe below, @Nullable Seal seal, long maxSealedBytes) {
        super(below);
        this.seal = seal;
        this.maxSealedBytes = maxSealedBytes;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        while (leftInFrame == 0 && !opened.hasRemaining()) {
            if (!fill(length.clear())) {
                return -1;
            } else if (length.getInt(0) < 0) {
                throw new WireException(WireException.FaultKind.MALFORMED, "a frame declares a negative length");
            } else if (seal == null) {
                leftInFrame = length.getInt(0);
            } else {
                opened = ByteBuffer.wrap(open(seal, length.getInt(0)));
            }
        }
        return seal == null ? readPlain(into) : readOpened(into);
    }

    private int readPlain(ByteBuffer into) throws IOException {
        int count = below.read(into.slice(into.position(), Math.min(leftInFrame, into.remaining())));
        if (count > 0) {
            into.position(into.position() + count);
            leftInFrame -= count;
        }
        return count;
    }

    private int readOpened(ByteBuffer into) {
        int count = transfer(opened, into);
        if (!opened.hasRemaining()) {
            releaseFrame();
        }
        return count;
    }

    private byte[] open(Seal seal, int size) throws IOException {
        if (size > maxSealedBytes) {
            throw new WireException(
                    WireException.FaultKind.TOO_LARGE, "it is larger than " + maxSealedBytes + " bytes");
        } else if (size <= SENT_BYTES) {
            return seal.unwrap(join(readPieces(size)));
        }
        long needed = (long) size * seal.heapToOpen();
        if (needed > MemoryBudget.HEAP.capacity()) {
            // A frame that can never fit fails at once, so that it does not starve the others first.
            throw noRoom(size);
        } else if (maxSealedBytes == TRUSTED) {
            // All the memory is reserved at once, because frames that each held a part would wait for each other.
            drawUpTo(needed, size);
        }
        List<ByteBuffer> pieces = readPieces(size);
        drawUpTo(needed, size);
        byte[] plain = seal.unwrap(join(pieces));
        MemoryBudget.HEAP.release(drawn - size);
        drawn = size;
        return plain;
    }

    private void drawUpTo(long bytes, int size) throws IOException {
        if (bytes > drawn) {
            if (!MemoryBudget.HEAP.take(bytes - drawn, LONGEST_WAIT)) {
                throw noRoom(size);
            }
            drawn = bytes;
        }
    }

    private List<ByteBuffer> readPieces(int size) throws IOException {
        List<ByteBuffer> pieces = new ArrayList<>();
        for (int left = size; left > 0; left -= SENT_BYTES) {
            drawUpTo(size - left, size);
            ByteBuffer piece = ByteBuffer.allocate(Math.min(left, SENT_BYTES));
            if (!fill(piece)) {
                throw new WireException(WireException.FaultKind.TRUNCATED, "the connection ended in the middle of it");
            }
            pieces.add(piece.flip());
        }
        return pieces;
    }

    /** Empties the list, so that the pieces can be collected. */
    private static byte[] join(List<ByteBuffer> pieces) {
        byte[] whole = Value.join(pieces.toArray(ByteBuffer[]::new)).array();
        pieces.clear();
        return whole;
    }

    private static WireException noRoom(int size) {
        return new WireException(
                WireException.FaultKind.NO_MEMORY,
                "a signed or encrypted message of " + size
                        + " bytes must be held whole, and the guard's heap has no room for that");
    }

    private void releaseFrame() {
        opened = ByteBuffer.allocate(0);
        MemoryBudget.HEAP.release(drawn);
        drawn = 0;
    }

    private boolean fill(ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining()) {
            if (below.read(buffer) < 0) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            byte[] content = new byte[Math.min(SENT_BYTES, bytes.remaining())];
            bytes.get(content);
            // A frame is a length and then the bytes, just as a string is.
            below.write(Value.binary(ByteBuffer.wrap(seal == null ? content : seal.wrap(content)))
                    .bytes());
        }
    }

    @Override
    public void close() throws IOException {
        releaseFrame();
        super.close();
    }
}
