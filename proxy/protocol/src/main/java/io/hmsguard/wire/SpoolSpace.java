package io.hmsguard.wire;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds the disk space that all spools use together. */
public final class SpoolSpace {
    /** The bytes cannot be spooled. The message says why, and what to do. */
    public static final class SpoolException extends IOException {
        SpoolException(String message) {
            super(message);
        }
    }

    private final Path folder;
    private final long maxBytes;
    private final AtomicLong used = new AtomicLong();

    public SpoolSpace(Path folder, long maxBytes) {
        this.folder = folder;
        this.maxBytes = maxBytes;
    }

    public long used() {
        return used.get();
    }

    /** Returns a spool that keeps up to that many of its first bytes in memory, while the budget has room. */
    public Spool open(int bytesInMemory) {
        return new Spool(this, new MessageBuffer(bytesInMemory));
    }

    FileChannel newFile() throws IOException {
        Path file = Files.createTempFile(Files.createDirectories(folder), "spool", ".tmp");
        // On Unix this unlinks the file at once, so that not even a crash leaves it behind.
        return FileChannel.open(
                file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
    }

    void take(long bytes) throws SpoolException {
        if (used.addAndGet(bytes) > maxBytes) {
            release(bytes);
            throw new SpoolException(String.format(
                    Locale.ROOT,
                    "the guard's temporary files would take more than %,d bytes of disk (limits.max-spool-size)",
                    maxBytes));
        }
    }

    void release(long bytes) {
        used.addAndGet(-bytes);
    }
}
