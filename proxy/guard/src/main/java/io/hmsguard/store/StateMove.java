package io.hmsguard.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.hmsguard.config.ConfigException;
import io.hmsguard.settings.DatabaseSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;

/**
 * Copies a state folder into an empty PostgreSQL database, in one transaction. It copies whatever tables there are, so
 * a new migration needs no change here. The folder keeps its format, so the release that wrote it can still run on it.
 */
public final class StateMove {
    /** This counter holds a fingerprint of the moved rows, so that a second run recognises them. */
    private static final String RECEIPT = "moved from a folder";

    private static final int BATCH_ROWS = 1000;

    /** How many rows each table has, and whether an earlier run had copied them. */
    public record MovedRows(Map<String, Long> rows, boolean alreadyMoved) {}

    private final Handle source;
    private final List<String> tables;

    private StateMove(Handle source) {
        this.source = source;
        // The order of creation puts each table after the tables that it refers to.
        this.tables = source.select("""
                        SELECT name FROM sqlite_master
                        WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name <> 'format_versions' ORDER BY rowid""").mapTo(String.class).list();
    }

    public static MovedRows run(Path folder, DatabaseSettings database) throws ConfigException, IOException {
        Path file = SqliteStore.fileIn(folder);
        if (!Files.exists(file)) {
            throw new StoreException(file + " does not exist. Pass the guard's --state-dir", null);
        }
        try (FolderLock lock = SqliteStore.lockOf(folder)) {
            if (!lock.tryAcquire()) {
                throw new StoreException(
                        "a guard is using the state folder " + file.getParent() + ". Stop it first", null);
            }
            return read(file, database);
        }
    }

    private static MovedRows read(Path file, DatabaseSettings database) throws ConfigException, IOException {
        try (Handle source = Jdbi.open("jdbc:sqlite:" + file.toUri())) {
            source.begin();
            try {
                Migrations.settle(source, file.toString(), true, false);
                return new StateMove(source).into(database);
            } finally {
                source.rollback();
            }
        } catch (SQLException | JdbiException e) {
            throw StoreException.of(file.toString(), e);
        }
    }

    private MovedRows into(DatabaseSettings database) throws ConfigException, IOException, SQLException {
        Hasher content = Hashing.sha256().newHasher();
        Map<String, Long> rows = new LinkedHashMap<>();
        for (String table : tables) {
            rows.put(table, digest(table, content));
        }
        long fingerprint = content.hash().asLong();
        String name = "the database " + database;
        try (Handle target = new PostgresConnections(database).unpooled().open()) {
            boolean copied = target.inTransaction(transaction -> {
                Migrations.settle(AdvisoryLock.WRITER.await(transaction), name, true, true);
                return copyOnce(transaction, name, fingerprint);
            });
            return new MovedRows(rows, !copied);
        } catch (JdbiException e) {
            throw StoreException.of(name, e);
        }
    }

    /** Returns the number of rows. */
    private long digest(String table, Hasher content) throws SQLException {
        long count = 0;
        try (Statement query = source.getConnection().createStatement();
                ResultSet row = query.executeQuery("SELECT * FROM " + quoted(table))) {
            for (; row.next(); count++) {
                content.putString(table, UTF_8);
                for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                    byte[] value = row.getBytes(column);
                    content.putInt(value == null ? -1 : value.length).putBytes(value == null ? new byte[0] : value);
                }
            }
        }
        return count;
    }

    /** Returns false if these rows were moved before. Guards may have changed them since, so nothing is copied again. */
    private boolean copyOnce(Handle target, String name, long fingerprint) throws StoreException {
        if (new ChangeCounter(RECEIPT).read(target) == fingerprint) {
            return false;
        }
        List<String> filled = tables.stream()
                .filter(table -> target.select("SELECT EXISTS (SELECT 1 FROM " + quoted(table) + ")")
                        .mapTo(boolean.class)
                        .one())
                .toList();
        if (!filled.isEmpty()) {
            throw new StoreException(
                    name + " holds other state, in " + String.join(", ", filled)
                            + ". Nothing was changed. Name an empty database or schema in database.url",
                    null);
        } else if (!AdvisoryLock.WATCHER.tryToKeep(target)) {
            throw new StoreException("a guard is using " + name + ". Stop it first", null);
        }
        for (String table : tables) {
            try {
                copy(table, target.getConnection());
            } catch (SQLException e) {
                throw StoreException.of(name + " for the rows of " + table + ", so nothing was moved", e);
            }
        }
        target.execute("INSERT INTO counters VALUES (?, ?)", RECEIPT, fingerprint);
        return true;
    }

    private void copy(String table, Connection target) throws SQLException {
        try (Statement query = source.getConnection().createStatement();
                ResultSet row = query.executeQuery("SELECT * FROM " + quoted(table))) {
            int columns = row.getMetaData().getColumnCount();
            // The same migrations made both tables, so their columns are in the same order.
            try (PreparedStatement insert = target.prepareStatement("INSERT INTO " + quoted(table) + " VALUES ("
                    + String.join(", ", Collections.nCopies(columns, "?")) + ")")) {
                for (long count = 1; row.next(); count++) {
                    for (int column = 1; column <= columns; column++) {
                        Object value = row.getObject(column);
                        insert.setObject(
                                column, value instanceof String text ? PostgresConnections.withoutNul(text) : value);
                    }
                    insert.addBatch();
                    if (count % BATCH_ROWS == 0) {
                        insert.executeBatch();
                    }
                }
                insert.executeBatch();
            }
        }
    }

    private static String quoted(String table) {
        return '"' + table + '"';
    }
}
