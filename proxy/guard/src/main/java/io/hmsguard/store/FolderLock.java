package io.hmsguard.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Keeps a second guard out of a state folder. The system releases it however the process ends. */
final class FolderLock implements AutoCloseable {
    private final Path file;
    private @Nullable FileChannel held;

    FolderLock(Path file) {
        this.file = file;
    }

    /**
     * Takes the lock, unless this object holds it already.
     *
     * @throws StoreException if another guard holds it
     */
    void acquire() throws IOException {
        if (!tryAcquire()) {
            throw new StoreException(
                    "another guard is using the state folder " + file.getParent()
                            + ". Give each guard its own --state-dir, or let them share state by database.url",
                    null);
        }
    }

    /** Returns false if another guard holds the lock. */
    synchronized boolean tryAcquire() throws IOException {
        if (held != null) {
            return true;
        }
        PrivateFiles.create(file);
        FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE);
        try {
            held = channel.tryLock() == null ? null : channel;
        } catch (OverlappingFileLockException e) {
            // The other guard is in this process.
        } finally {
            if (held == null) {
                channel.close();
            }
        }
        return held != null;
    }

    @Override
    public synchronized void close() {
        try (FileChannel channel = held) {
            held = null;
        } catch (IOException e) {
            // The lock is released either way.
        }
    }
}
