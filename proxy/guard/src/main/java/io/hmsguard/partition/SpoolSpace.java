package io.hmsguard.partition;

import io.hmsguard.config.Values;
import io.hmsguard.wire.Sink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds the disk space that all paced replies use together. */
final class SpoolSpace {
    /** The reply cannot be spooled. The message says why, and what to do. */
    static final class SpoolException extends IOException {
        SpoolException(String message) {
            super(message);
        }
    }

    private static final int CHUNK_BYTES = 32 * 1024;

    private final Path folder;
    private final long maxBytes;
    private final AtomicLong used = new AtomicLong();

    SpoolSpace(Path folder, long maxBytes) {
        this.folder = folder;
        this.maxBytes = maxBytes;
    }

    long used() {
        return used.get();
    }

    Spool open() throws SpoolException {
        try {
            Path file = Files.createTempFile(Files.createDirectories(folder), "reply", ".tmp");
            // On Unix this unlinks the file at once, so that not even a crash leaves it behind.
            return new Spool(FileChannel.open(
                    file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE));
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private static SpoolException unusable(IOException cause) {
        return new SpoolException("the guard cannot spool it to its state folder (" + cause.getMessage() + ")");
    }

    final class Spool implements Sink, AutoCloseable {
        private final FileChannel file;
        private long size;

        private Spool(FileChannel file) {
            this.file = file;
        }

        long size() {
            return size;
        }

        @Override
        public void write(ByteBuffer bytes) throws SpoolException {
            size += bytes.remaining();
            if (used.addAndGet(bytes.remaining()) > maxBytes) {
                throw new SpoolException("the replies being paced would take more than " + Values.format(maxBytes)
                        + " bytes of disk (limits.max-spool-size)");
            }
            try {
                while (bytes.hasRemaining()) {
                    file.write(bytes);
                }
            } catch (IOException e) {
                throw unusable(e);
            }
        }

        void copy(long start, long end, Sink destination) throws IOException {
            ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(CHUNK_BYTES, end - start));
            for (long at = start; at < end; ) {
                int count = file.read(chunk.clear().limit((int) Math.min(chunk.capacity(), end - at)), at);
                if (count < 0) {
                    throw new SpoolException("its spool file has been cut short");
                }
                destination.write(chunk.flip());
                at += count;
            }
        }

        @Override
        public void close() throws IOException {
            used.addAndGet(-size);
            file.close();
        }
    }
}
