package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The statements that were sent lately, or would have been. */
public final class StatementLog {
    private static final int KEPT = 10_000;

    /** The outcome of a statement. */
    public enum StatementResult {
        OK,
        FAILED,
        DRY_RUN
    }

    /**
     * One statement of the log, as it was last sent. The error is empty if there was none.
     *
     * @param id its place in the log, or 0 until it is stored
     * @param attempts how many times in a row it was sent, since a retry replaces the failure before it
     */
    public record LoggedStatement(
            long id,
            TableName table,
            Instant sentAt,
            String sql,
            String cause,
            int attempts,
            Duration took,
            StatementResult result,
            String error) {}

    private StatementLog() {}

    static void add(Handle handle, LoggedStatement entry) {
        long id = handle.select("SELECT coalesce(max(id), 0) + 1 FROM statements")
                .mapTo(long.class)
                .one();
        Optional<LoggedStatement> failure = entry.result != StatementResult.FAILED
                ? Optional.empty()
                : handle.select(
                                "SELECT * FROM statements WHERE table_name = ? AND sql_text = ? ORDER BY id DESC LIMIT 1",
                                entry.table.toString(),
                                entry.sql)
                        .map((row, context) -> read(row))
                        .findOne()
                        .filter(last -> last.result == StatementResult.FAILED);
        failure.ifPresent(last -> handle.execute("DELETE FROM statements WHERE id = ?", last.id));
        handle.execute(
                "INSERT INTO statements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                id,
                entry.table.toString(),
                entry.sentAt.toEpochMilli(),
                entry.sql,
                entry.took.toMillis(),
                entry.result.name(),
                entry.error,
                entry.cause,
                entry.attempts + failure.map(LoggedStatement::attempts).orElse(0));
        handle.execute("DELETE FROM statements WHERE id <= ?", id - KEPT);
    }

    /** Returns the statements before that id, the newest first. An empty name selects all tables. */
    public static List<LoggedStatement> latest(Handle handle, String table, long before, int limit) {
        return handle.select(
                        "SELECT * FROM statements WHERE ? IN ('', table_name) AND id < ? ORDER BY id DESC LIMIT ?",
                        table,
                        before,
                        limit)
                .map((row, context) -> read(row))
                .list();
    }

    private static LoggedStatement read(ResultSet row) throws SQLException {
        return new LoggedStatement(
                row.getLong("id"),
                TableName.fromText(row.getString("table_name")),
                Instant.ofEpochMilli(row.getLong("sent_at")),
                row.getString("sql_text"),
                row.getString("cause"),
                row.getInt("attempts"),
                Duration.ofMillis(row.getLong("millis")),
                StatementResult.valueOf(row.getString("result")),
                row.getString("error"));
    }
}
