package io.hmsguard.wire;

import com.google.common.io.ByteSource;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import org.jspecify.annotations.Nullable;

/** Bytes that wait to be sent on: the first in memory, and the rest in a temporary file. Once it is written, any threads may read it. */
public final class Spool implements Sink, Closeable {
    private static final int CHUNK_BYTES = 32 * 1024;

    private final SpoolSpace space;
    private final MessageBuffer memory;
    private @Nullable FileChannel file;
    private int inMemory;
    private long onDisk;

    Spool(SpoolSpace space, MessageBuffer memory) {
        this.space = space;
        this.memory = memory;
    }

    public long size() {
        return inMemory + onDisk;
    }

    /** Takes all of the bytes, or none. */
    @Override
    public void write(ByteBuffer bytes) throws SpoolSpace.SpoolException {
        int count = bytes.remaining();
        if (file == null && memory.tryWrite(bytes)) {
            inMemory += count;
            return;
        }
        space.take(count);
        try {
            if (file == null) {
                file = space.newFile();
            }
            for (int done = 0; done < count; ) {
                // The JDK copies a heap buffer into a direct one of the same size, and keeps that with the thread.
                int piece = bytes.isDirect() ? count - done : Math.min(CHUNK_BYTES, count - done);
                done += file.write(bytes.slice(bytes.position() + done, piece), onDisk + done);
            }
        } catch (IOException e) {
            space.release(count);
            throw new SpoolSpace.SpoolException(
                    "the guard cannot spool it to its state folder (" + e.getMessage() + ")");
        }
        bytes.position(bytes.limit());
        onDisk += count;
    }

    /** Returns a view of the bytes from the start to the end, which lasts until the spool is closed. */
    public ByteSource slice(long start, long end) {
        return new ByteSource() {
            @Override
            public InputStream openStream() {
                return Channels.newInputStream(channel(start, end));
            }
        };
    }

    public void copy(long start, long end, Sink destination) throws IOException {
        ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(CHUNK_BYTES, end - start));
        ReadableByteChannel channel = channel(start, end);
        while (channel.read(chunk.clear()) >= 0) {
            destination.write(chunk.flip());
        }
    }

    private ReadableByteChannel channel(long start, long end) {
        return new ReadableByteChannel() {
            private long at = start;

            @Override
            public int read(ByteBuffer into) throws IOException {
                if (at == end) {
                    return -1;
                }
                int most = (int) Math.min(Math.min(CHUNK_BYTES, into.remaining()), end - at);
                int count = readAt(at, into.slice(into.position(), most));
                into.position(into.position() + count);
                at += count;
                return count;
            }

            @Override
            public boolean isOpen() {
                return true;
            }

            @Override
            public void close() {}
        };
    }

    private int readAt(long position, ByteBuffer into) throws IOException {
        if (position < inMemory) {
            return Pipe.Layer.transfer(memory.written().position((int) position), into);
        }
        int count = file == null ? -1 : file.read(into, position - inMemory);
        if (count < 0) {
            throw new SpoolSpace.SpoolException("its spool file has been cut short");
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        memory.close();
        space.release(onDisk);
        onDisk = 0;
        if (file != null) {
            file.close();
        }
    }
}
