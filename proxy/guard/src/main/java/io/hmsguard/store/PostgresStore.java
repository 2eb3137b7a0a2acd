package io.hmsguard.store;

import com.google.common.base.Throwables;
import com.zaxxer.hikari.HikariDataSource;
import io.hmsguard.config.ConfigException;
import io.hmsguard.settings.DatabaseSettings;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL database that several guards share. Every change takes one advisory lock, so a feature may read and then
 * write as it does on SQLite, and nothing can deadlock.
 */
final class PostgresStore extends StateStore {
    private final String name;
    private final boolean owner;
    private final HikariDataSource pool;
    private final Jdbi jdbi;
    private final PostgresLeaderElection election;

    /** Writers wait on this lock and not in the database, so that the pool's connections stay free for readers. */
    private final Lock writer = new ReentrantLock(true);

    private volatile boolean formatChecked;
    private volatile @Nullable StoreException outage;

    PostgresStore(DatabaseSettings settings, boolean owner) throws ConfigException {
        PostgresConnections connections = new PostgresConnections(settings);
        this.name = "the database " + settings;
        this.owner = owner;
        this.pool = connections.newPool();
        this.jdbi = PostgresConnections.jdbiOver(pool);
        this.election = new PostgresLeaderElection(connections.unpooled());
    }

    @Override
    public boolean exists() {
        return true;
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public void demandAccess() {}

    @Override
    public void check() throws StoreException {
        try {
            // The format is checked again after an outage, since the database may now be empty or restored from a
            // backup.
            checkFormat(!formatChecked || outage != null);
            jdbi.useHandle(handle -> handle.select("SELECT 1").mapTo(int.class).one());
            outage = null;
        } catch (IOException | JdbiException e) {
            outage = failure(e);
            pool.getHikariPoolMXBean().softEvictConnections();
            throw failure(e);
        }
    }

    @Override
    public <T> T read(Function<Handle, T> query) throws StoreException {
        // Only in a transaction does the driver fetch rows a few at a time.
        return attempt(() -> jdbi.inTransaction(query::apply));
    }

    @Override
    public <T> T update(Function<Handle, T> change) throws StoreException {
        writer.lock();
        try {
            return attempt(() -> jdbi.inTransaction(handle -> change.apply(AdvisoryLock.WRITER.await(handle))));
        } finally {
            writer.unlock();
        }
    }

    @Override
    public Optional<LeaderLease> elect() throws StoreException {
        return attempt(election::take).map(HeldLease::new);
    }

    private <T> T attempt(Supplier<T> work) throws StoreException {
        StoreException known = outage;
        if (known != null) {
            throw new StoreException(String.valueOf(known.getMessage()), known);
        }
        try {
            checkFormat(!formatChecked);
            return work.get();
        } catch (IOException | JdbiException e) {
            if (isOutage(e)) {
                outage = failure(e);
            }
            throw failure(e);
        }
    }

    private void checkFormat(boolean wanted) throws IOException {
        if (wanted) {
            jdbi.useTransaction(
                    handle -> Migrations.settle(owner ? AdvisoryLock.WRITER.await(handle) : handle, name, owner, true));
            formatChecked = true;
        }
    }

    /** SQL states that start with 08 mean a failed connection, and 57P means that the server is stopping. */
    private static boolean isOutage(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof SQLTransientConnectionException
                        || (cause instanceof SQLException sql
                                && String.valueOf(sql.getSQLState()).matches("(08|57P).*")));
    }

    private StoreException failure(Throwable cause) {
        return StoreException.of(name, cause);
    }

    @Override
    public void close() {
        outage = new StoreException("the guard is stopping", null);
        election.close();
        pool.close();
    }

    /** Writes on the connection that holds the election's lock, so that a guard that has lost the lock stores nothing. */
    private final class HeldLease implements LeaderLease {
        private final Handle connection;

        HeldLease(Handle connection) {
            this.connection = connection;
        }

        @Override
        public <T> T read(Function<Handle, T> query) throws StoreException {
            return PostgresStore.this.read(query);
        }

        @Override
        public <T> T update(Function<Handle, T> change) throws StoreException {
            try {
                return election.use(
                        connection,
                        held -> held.inTransaction(handle -> change.apply(AdvisoryLock.WRITER.await(handle))));
            } catch (JdbiException e) {
                throw failure(e);
            }
        }

        @Override
        public boolean lasts() {
            return election.isKept(connection);
        }
    }
}
