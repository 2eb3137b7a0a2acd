package io.hmsguard.store;

import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * Elects one guard as the watcher, by an advisory lock on a dedicated connection. The watcher writes on that same
 * connection, so a guard that has lost the lock stores nothing. PostgreSQL frees the lock at once if the guard's
 * process dies, and after an idle time-out if its host or network does.
 */
final class PostgresLeaderElection implements AutoCloseable {
    private static final String LONGEST_SILENCE = "15s";

    private final Jdbi server;
    private final Lock lock = new ReentrantLock(true);
    private @Nullable Handle connection;
    private boolean closed;

    PostgresLeaderElection(Jdbi server) {
        this.server = server;
    }

    /** Returns the connection that holds the lock, or empty if another guard has the lock. */
    Optional<Handle> take() {
        lock.lock();
        try {
            if (closed) {
                return Optional.empty();
            }
            // A connection from before an outage is broken even if the database is back, so it is replaced.
            if (connection == null || !isKept(connection)) {
                connection = server.open();
                connection.execute(
                        PostgresConnections.TIME_LIMITS + "; SET idle_session_timeout = '" + LONGEST_SILENCE + "'");
            }
            return Optional.of(connection).filter(AdvisoryLock.WATCHER::tryToKeep);
        } catch (JdbiException e) {
            leave();
            throw e;
        } finally {
            lock.unlock();
        }
    }

    /** Runs the work on the connection that took the lock, so it fails if the lock has been lost. */
    <T> T use(Handle taken, Function<Handle, T> work) {
        lock.lock();
        try {
            return work.apply(taken);
        } finally {
            lock.unlock();
        }
    }

    boolean isKept(Handle taken) {
        lock.lock();
        try {
            return taken.select("SELECT true").mapTo(boolean.class).one();
        } catch (JdbiException e) {
            if (taken.equals(connection)) {
                leave();
            }
            return false;
        } finally {
            lock.unlock();
        }
    }

    private void leave() {
        try (Handle ending = connection) {
            connection = null;
        } catch (JdbiException e) {
            // A broken connection holds no lock.
        }
    }

    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
            leave();
        } finally {
            lock.unlock();
        }
    }
}
