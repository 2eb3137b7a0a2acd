package io.hmsguard.wire;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Where copied bytes go. */
public interface Sink {
    Sink DISCARD = bytes -> {};

    /** Takes all the remaining bytes. The buffer is valid only during the call. */
    void write(ByteBuffer bytes) throws IOException;
}
