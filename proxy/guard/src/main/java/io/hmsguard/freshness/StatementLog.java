package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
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

    /** One statement of the log. The error is empty if there was none. */
    public record LoggedStatement(
            TableName table, Instant sentAt, String sql, Duration took, StatementResult result, String error) {}

    private StatementLog() {}

    static void add(Handle handle, LoggedStatement entry) {
        long id = handle.select("SELECT coalesce(max(id), 0) + 1 FROM statements")
                .mapTo(long.class)
                .one();
        handle.execute(
                "INSERT INTO statements VALUES (?, ?, ?, ?, ?, ?, ?)",
                id,
                entry.table.toString(),
                entry.sentAt.toEpochMilli(),
                entry.sql,
                entry.took.toMillis(),
                entry.result.name(),
                entry.error);
        handle.execute("DELETE FROM statements WHERE id <= ?", id - KEPT);
    }

    /** Returns the newest statements first. An empty name selects all tables. */
    public static List<LoggedStatement> latest(Handle handle, String table, int limit) {
        return handle.select(
                        "SELECT * FROM statements WHERE ? IN ('', table_name) ORDER BY id DESC LIMIT ?", table, limit)
                .map((row, context) -> new LoggedStatement(
                        TableName.fromText(row.getString("table_name")),
                        Instant.ofEpochMilli(row.getLong("sent_at")),
                        row.getString("sql_text"),
                        Duration.ofMillis(row.getLong("millis")),
                        StatementResult.valueOf(row.getString("result")),
                        row.getString("error")))
                .list();
    }
}
