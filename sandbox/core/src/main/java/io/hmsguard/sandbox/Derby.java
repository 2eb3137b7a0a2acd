package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;

/** An embedded database, for small tables. One process opens it at a time, so seed before the metastore starts. */
public final class Derby implements Database {
    private static final String SHUT_DOWN_CLEANLY = "08006";

    private final Scratch scratch;
    private final String url;

    private Derby(Scratch scratch) {
        this.scratch = scratch;
        this.url = "jdbc:derby:" + scratch.path().resolve("db");
    }

    /** A database that an older metastore fills with its own schema. */
    static Derby empty() throws IOException {
        return new Derby(Scratch.create("derby"));
    }

    public static Derby create() throws IOException, SQLException {
        Derby derby = empty();
        String script = Database.officialSchema("derby").replaceAll("(?m)--.*$", "");
        try (Connection connection = derby.open();
                Statement statement = connection.createStatement()) {
            for (String sql : script.split(";", -1)) {
                if (!sql.isBlank()) {
                    statement.execute(sql);
                }
            }
            connection.commit();
        }
        derby.release();
        return derby;
    }

    @Override
    public Map<String, String> connectionSettings() {
        return Map.of("javax.jdo.option.ConnectionURL", url + ";create=true");
    }

    @Override
    public void seed(SampleTable table, Path warehouse) throws SQLException {
        try (Connection connection = open()) {
            new BulkSeeder(connection, table, warehouse).seed();
        }
        release();
    }

    private Connection open() throws SQLException {
        System.setProperty("derby.stream.error.method", "java.io.OutputStream.nullOutputStream");
        System.setProperty("derby.system.durability", "test");
        Connection connection = DriverManager.getConnection(url + ";create=true");
        connection.setAutoCommit(false);
        return connection;
    }

    private void release() throws SQLException {
        try {
            DriverManager.getConnection(url + ";shutdown=true").close();
        } catch (SQLException e) {
            if (!SHUT_DOWN_CLEANLY.equals(e.getSQLState())) {
                throw e;
            }
        }
    }

    @Override
    public void close() throws IOException {
        scratch.close();
    }
}
