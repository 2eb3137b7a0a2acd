package io.hmsguard.store;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/**
 * The SQLite database in the state folder. It opens on first use, and tries again after a failure, so a guard starts
 * and serves without it. In write-ahead mode readers, in this process or another, never wait for the writer.
 */
public final class StateStore implements AutoCloseable {
    private static final int BUSY_MILLIS = 1000;
    private static final int MAX_LOG_BYTES = 16 << 20;

    private final Path file;
    private final boolean owner;
    private final Lock writer = new ReentrantLock(true);
    private boolean closed;
    private @Nullable Jdbi jdbi;
    /** The writer's. Closing the last connection would fold the log into the database, at a cost, after every use. */
    private @Nullable Handle keptOpen;

    private StateStore(Path folder, boolean owner) {
        this.file = folder.resolve("guard.db").toAbsolutePath().normalize();
        this.owner = owner;
    }

    /** For the guard, which creates and upgrades it. */
    public static StateStore forGuard(Path folder) {
        return new StateStore(folder, true);
    }

    /** For commands that read what a guard has recorded, also while it runs. */
    public static StateStore forReading(Path folder) {
        return new StateStore(folder, false);
    }

    public boolean exists() {
        return Files.exists(file);
    }

    public <T> T read(Function<Handle, T> query) throws StoreException {
        try {
            return open().withHandle(query::apply);
        } catch (JdbiException e) {
            throw failure(e);
        }
    }

    /** All or nothing. */
    public void write(Consumer<Handle> change) throws StoreException {
        update(handle -> {
            change.accept(handle);
            return handle;
        });
    }

    /** The same, with a result. */
    public <T> T update(Function<Handle, T> change) throws StoreException {
        // One at a time: SQLite fails a transaction that reads and then writes if another has written in between.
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
                createPrivately();
            }
            Jdbi opened = Jdbi.create(dataSource());
            opened.useHandle(this::checkFormat);
            keptOpen = opened.open();
            Migrations.versionOf(keptOpen); // a connection joins the log only when it has read
            jdbi = opened;
            return opened;
        } catch (StoreException e) {
            throw e;
        } catch (IOException | JdbiException | LinkageError e) {
            throw failure(e);
        }
    }

    private void checkFormat(Handle handle) throws IOException {
        int version = Migrations.versionOf(handle);
        if (version > Migrations.LATEST) {
            throw new StoreException(
                    file + " has format " + version
                            + ", from a newer hms-guard. Run that one, or use another state-dir",
                    null);
        } else if (version < Migrations.LATEST && !owner) {
            throw new StoreException(
                    file + " has an older format. Start this version of the guard once, to upgrade it", null);
        } else if (version < Migrations.LATEST) {
            handle.useTransaction(Migrations::upgrade);
        }
    }

    /** It holds the keys of tokens, and users' filters. SQLite gives its log files the database's permissions. */
    private void createPrivately() throws IOException {
        Files.createDirectories(file.resolveSibling(""));
        if (!Files.exists(file)
                && file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
    }

    private SQLiteDataSource dataSource() {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLIS);
        if (owner) {
            config.setJournalMode(SQLiteConfig.JournalMode.WAL);
            // Survives a crash of the process; a power cut may lose the last moments, and nothing else.
            config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
            config.setJournalSizeLimit(MAX_LOG_BYTES);
        } else {
            config.setReadOnly(true);
        }
        SQLiteDataSource source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file.toUri());
        return source;
    }

    /** Gives the root cause only: Jdbi's own message quotes the statement's values. */
    private StoreException failure(Throwable cause) {
        Throwable root = Throwables.getRootCause(cause);
        return new StoreException(
                "cannot use " + file + ": " + (root instanceof java.sql.SQLException ? root.getMessage() : root),
                cause);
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
        if (keptOpen != null) {
            keptOpen.close();
            keptOpen = null;
            jdbi = null;
        }
    }
}
