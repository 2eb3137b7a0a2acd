package io.hmsguard.wire;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Copies bytes, and replaces some parts on the way. It copies nothing unless a part is replaced. */
final class Splice {
    private final ByteBuffer original;
    private @Nullable ByteBuffer copy;
    private int copiedTo;

    Splice(ByteBuffer original) {
        this.original = original;
    }

    /** The part must be a slice of the original, and lie after the last one. */
    void replace(ByteBuffer part, ByteBuffer replacement) {
        int start = part.arrayOffset() - original.arrayOffset();
        append(original.slice(copiedTo, start - copiedTo));
        append(replacement.duplicate());
        copiedTo = start + part.limit();
    }

    Optional<ByteBuffer> finish() {
        return copy == null
                ? Optional.empty()
                : Optional.of(append(original.slice(copiedTo, original.limit() - copiedTo))
                        .flip());
    }

    private ByteBuffer append(ByteBuffer more) {
        if (copy == null) {
            copy = ByteBuffer.allocate(original.limit());
        }
        if (more.remaining() > copy.remaining()) {
            copy = ByteBuffer.allocate(copy.position() + Math.max(more.remaining(), copy.capacity() / 2))
                    .put(copy.flip());
        }
        return copy.put(more);
    }
}
