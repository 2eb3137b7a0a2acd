package io.hmsguard.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** The SQLite database in the state folder, for one guard. In write-ahead mode readers, in this process or another, never wait for the writer. */
final class SqliteStore extends StateStore implements LeaderLease {
    private static final int BUSY_MILLIS = 1000;
    private static final int MAX_LOG_BYTES = 16 << 20;

    private final Path file;
    private final boolean owner;
    private final FolderLock folderLock;
    private final Lock writer = new ReentrantLock(true);
    private boolean closed;
    private @Nullable Jdbi jdbi;
    private @Nullable SqliteConnections connections;
    /** The writer's connection stays open, because closing the last connection checkpoints the log, which is slow. */
    private @Nullable Handle keptOpen;

    SqliteStore(Path folder, boolean owner) {
        this.file = fileIn(folder);
        this.owner = owner;
        this.folderLock = lockOf(folder);
    }

    static Path fileIn(Path folder) {
        return folder.resolve("guard.db").toAbsolutePath().normalize();
    }

    static FolderLock lockOf(Path folder) {
        return new FolderLock(fileIn(folder).resolveSibling("guard.lock"));
    }

    @Override
    public boolean exists() {
        return Files.exists(file);
    }

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public void demandAccess() throws StoreException {
        try {
            folderLock.acquire();
        } catch (StoreException taken) {
            throw taken;
        } catch (IOException e) {
            // A broken disk must not stop the guard. Opening the store tries again, and reports the failure.
        }
    }

    @Override
    public void check() throws StoreException {
        open();
    }

    @Override
    public Optional<LeaderLease> elect() {
        return Optional.of(this);
    }

    @Override
    public boolean lasts() {
        return true;
    }

    @Override
    public <T> T read(Function<Handle, T> query) throws StoreException {
        try {
            return open().withHandle(query::apply);
        } catch (JdbiException e) {
            throw failure(e);
        }
    }

    @Override
    public <T> T update(Function<Handle, T> change) throws StoreException {
        // Writers take turns, because SQLite fails a transaction that reads and then writes if another wrote in
        // between.
        writer.lock();
        try {
            open();
            return Objects.requireNonNull(keptOpen).inTransaction(change::apply);
        } catch (JdbiException e) {
            throw failure(e);
        } finally {
            writer.unlock();
        }
    }

    private synchronized Jdbi open() throws StoreException {
        if (jdbi != null) {
            return jdbi;
        } else if (closed) {
            throw new StoreException("the guard is stopping", null);
        }
        if (!owner && !exists()) {
            throw new StoreException(file + " does not exist. Pass the guard's --state-dir or --config", null);
        }
        try {
            if (owner) {
                folderLock.acquire();
                PrivateFiles.create(file); // SQLite gives its log files the same permissions.
            }
            connections = new SqliteConnections(dataSource());
            Jdbi opened = Jdbi.create(connections);
            opened.useTransaction(handle -> Migrations.settle(handle, file.toString(), owner, false));
            keptOpen = opened.open();
            Migrations.versionOf(keptOpen); // A connection keeps the log open only once it has read.
            jdbi = opened;
            return opened;
        } catch (IOException | JdbiException | LinkageError e) {
            closeIdle();
            throw failure(e);
        }
    }

    private synchronized void closeIdle() {
        if (connections != null) {
            connections.close();
        }
    }

    private SQLiteDataSource dataSource() {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLIS);
        if (owner) {
            config.setJournalMode(SQLiteConfig.JournalMode.WAL);
            // This mode survives a crash of the process. A power cut can lose only the last few transactions.
            config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
            config.setJournalSizeLimit(MAX_LOG_BYTES);
        } else {
            config.setReadOnly(true);
        }
        SQLiteDataSource source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file.toUri());
        return source;
    }

    private StoreException failure(Throwable cause) {
        return StoreException.of(file.toString(), cause);
    }

    @Override
    public void close() {
        writer.lock();
        try {
            closeConnection();
        } finally {
            writer.unlock();
        }
    }

    private synchronized void closeConnection() {
        closed = true;
        closeIdle(); // These close first, since only the last connection checkpoints the log.
        if (keptOpen != null) {
            keptOpen.close();
            keptOpen = null;
            jdbi = null;
        }
        folderLock.close();
    }
}
