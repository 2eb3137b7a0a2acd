package io.hmsguard.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.sql.DataSource;
import org.jdbi.v3.core.ConnectionFactory;
import org.jspecify.annotations.Nullable;

/** Keeps a few connections for the next use. A new one parses the whole schema, which costs far more than a query. */
final class SqliteConnections implements ConnectionFactory, AutoCloseable {
    private static final int MAX_IDLE = 8;

    private final DataSource source;
    private final Deque<Connection> idle = new ArrayDeque<>();
    private boolean closed;

    SqliteConnections(DataSource source) {
        this.source = source;
    }

    @Override
    public Connection openConnection() throws SQLException {
        Connection kept = take();
        return kept != null ? kept : source.getConnection();
    }

    @Override
    public void closeConnection(Connection connection) throws SQLException {
        if (connection.isClosed() || !connection.getAutoCommit() || !keep(connection)) {
            connection.close();
        }
    }

    private synchronized @Nullable Connection take() {
        return idle.pollLast();
    }

    private synchronized boolean keep(Connection connection) {
        return !closed && idle.size() < MAX_IDLE && idle.add(connection);
    }

    /** Closes the idle connections. The others are closed when they are returned. */
    @Override
    public synchronized void close() {
        closed = true;
        for (Connection connection = take(); connection != null; connection = take()) {
            try {
                connection.close();
            } catch (SQLException e) {
                // An idle connection has no changes to lose.
            }
        }
    }
}
