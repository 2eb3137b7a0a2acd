package io.hmsguard.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;

/** Both directions of a connection, at one layer. A write goes out by the message's end; a read blocks for at least one byte. */
public interface Pipe extends ReadableByteChannel, Sink {
    abstract class Layer implements Pipe {
        protected final Pipe below;

        protected Layer(Pipe below) {
            this.below = below;
        }

        @Override
        public void endMessage() throws IOException {
            below.endMessage();
        }

        @Override
        public boolean isOpen() {
            return below.isOpen();
        }

        @Override
        public void close() throws IOException {
            below.close();
        }

        /** Moves as much as fits, and returns how much that was. */
        public static int transfer(ByteBuffer from, ByteBuffer into) {
            int count = Math.min(from.remaining(), into.remaining());
            into.put(from.slice(from.position(), count));
            from.position(from.position() + count);
            return count;
        }
    }
}
