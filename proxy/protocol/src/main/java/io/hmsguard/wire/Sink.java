package io.hmsguard.wire;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Where copied bytes go. */
public interface Sink {
    Sink DISCARD = bytes -> {};

    /** Takes all the remaining bytes. The buffer is valid only during the call. */
    void write(ByteBuffer bytes) throws IOException;

    /** Says that a message has been written to its end. A sink may hold bytes back until then. */
    default void endMessage() throws IOException {}
}
