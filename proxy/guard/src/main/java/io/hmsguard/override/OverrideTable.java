package io.hmsguard.override;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The stored overrides, which stay as a record after they end. */
final class OverrideTable {
    private OverrideTable() {}

    static void add(Handle handle, TimedOverride override) {
        handle.execute(
                "INSERT INTO overrides VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, '')",
                override.id(),
                override.action().name(),
                override.scope().user(),
                override.scope().address(),
                override.scope().table(),
                override.reason(),
                override.created().toEpochMilli(),
                override.createdBy(),
                override.expires().toEpochMilli());
    }

    /** Returns false if the override had an end already, so that only one guard reports it. */
    static boolean end(Handle handle, TimedOverride ended) {
        return handle.execute(
                        "UPDATE overrides SET ended_at = ?, ended_by = ? WHERE id = ? AND ended_at IS NULL",
                        ended.end().toEpochMilli(),
                        ended.endedBy(),
                        ended.id())
                > 0;
    }

    static Optional<TimedOverride> find(Handle handle, String id) {
        return handle.select("SELECT * FROM overrides WHERE id = ?", id)
                .map((row, context) -> read(row))
                .findOne();
    }

    /** Returns those without a stored end, the latest to expire first. */
    static List<TimedOverride> open(Handle handle) {
        return handle.select("SELECT * FROM overrides WHERE ended_at IS NULL ORDER BY expires_at DESC, id")
                .map((row, context) -> read(row))
                .list();
    }

    static List<TimedOverride> past(Handle handle, Instant now, int limit) {
        return handle.select(
                        "SELECT * FROM overrides WHERE ended_at IS NOT NULL OR expires_at <= ? ORDER BY coalesce(ended_at, expires_at) DESC, id LIMIT ?",
                        now.toEpochMilli(),
                        limit)
                .map((row, context) -> read(row))
                .list();
    }

    static void prune(Handle handle, Instant oldest) {
        handle.execute("DELETE FROM overrides WHERE ended_at < ?", oldest.toEpochMilli());
    }

    private static TimedOverride read(ResultSet row) throws SQLException {
        return new TimedOverride(
                row.getString("id"),
                TimedOverride.OverrideAction.valueOf(row.getString("action")),
                OverrideScope.of(row.getString("user_name"), row.getString("address"), row.getString("table_name")),
                row.getString("reason"),
                Instant.ofEpochMilli(row.getLong("created_at")),
                row.getString("created_by"),
                Instant.ofEpochMilli(row.getLong("expires_at")),
                row.getObject("ended_at") == null ? null : Instant.ofEpochMilli(row.getLong("ended_at")),
                row.getString("ended_by"));
    }
}
