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
 * The connection on which a guard stands for election, and then holds office. PostgreSQL frees its lock at once if the
 * guard's process dies, and after a silence if its host or network does.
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

    /** The connection, if it has got the lock. */
    Optional<Handle> take() {
        lock.lock();
        try {
            if (closed) {
                return Optional.empty();
            }
            // One left from before an outage is broken, which says nothing of the database now.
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

    /** Fails if that connection has ended. */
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
            // It is broken, and so has no lock.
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
