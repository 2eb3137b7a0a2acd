package io.hmsguard.schema;

import io.hmsguard.metastore.TableName;
import io.hmsguard.store.LikePattern;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The stored schema histories. */
public final class VersionTable {
    private static final int KEPT_PER_TABLE = 200;
    private static final String IS_LATEST =
            "version = (SELECT max(version) FROM schema_versions WHERE table_name = v.table_name)";

    private static final String NOT_DROPPED =
            "table_name NOT IN (SELECT table_name FROM schema_tables WHERE dropped = 1)";

    private VersionTable() {}

    /** Returns the versions oldest first. */
    public static List<SchemaVersion> historyOf(Handle handle, TableName table) {
        return handle.select("SELECT * FROM schema_versions WHERE table_name = ? ORDER BY version", table.toString())
                .map((row, context) -> read(row, row.getString("schema_json")))
                .list();
    }

    /** Returns each table's newest version without its JSON: incompatible ones first, then the most recently changed. */
    public static List<SchemaVersion> latest(Handle handle, String text, int limit) {
        return handle.select(
                        "SELECT table_name, version, table_created, seen_at, origin, source, user_name, problem FROM schema_versions v WHERE "
                                + IS_LATEST + " AND " + NOT_DROPPED + " AND "
                                + LikePattern.condition("table_name || ' ' || source", "?")
                                + " ORDER BY problem = '', seen_at DESC, table_name LIMIT ?",
                        LikePattern.containing(text),
                        limit)
                .map((row, context) -> read(row, ""))
                .list();
    }

    static Optional<SchemaVersion> lastFrom(Handle handle, List<String> sources) {
        return handle.createQuery(
                        "SELECT * FROM schema_versions WHERE source IN (<sources>) ORDER BY seen_at DESC, version DESC LIMIT 1")
                .bindList("sources", sources)
                .map((row, context) -> read(row, row.getString("schema_json")))
                .findOne();
    }

    static List<TableName> incompatible(Handle handle) {
        return handle.select("SELECT table_name FROM schema_versions v WHERE problem <> '' AND " + IS_LATEST)
                .mapTo(String.class)
                .map(TableName::fromText)
                .list();
    }

    /** Returns a text for each table that changes when its history does. */
    static Map<TableName, String> stamps(Handle handle) {
        return handle.select(
                        "SELECT table_name, max(version) || ' ' || max(seen_at) || ' ' || max(table_created) FROM schema_versions GROUP BY table_name")
                .map((row, context) -> Map.entry(TableName.fromText(row.getString(1)), row.getString(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    static void add(Handle handle, SchemaVersion version) {
        String table = version.table().toString();
        handle.execute(
                "INSERT INTO schema_versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                table,
                version.number(),
                version.tableCreated(),
                version.seenAt().toEpochMilli(),
                version.origin().name(),
                version.source(),
                version.user(),
                version.problem(),
                version.json());
        handle.execute(
                "DELETE FROM schema_versions WHERE table_name = ? AND version <= ?",
                table,
                version.number() - KEPT_PER_TABLE);
    }

    static void setCreated(Handle handle, TableName table, long created) {
        handle.execute(
                "UPDATE schema_versions SET table_created = ? WHERE table_name = ? AND table_created = 0",
                created,
                table.toString());
    }

    static void clear(Handle handle, TableName table) {
        handle.execute("DELETE FROM schema_versions WHERE table_name = ?", table.toString());
    }

    static void rename(Handle handle, TableName from, TableName to) {
        if (historyOf(handle, from).isEmpty()) {
            return; // Otherwise a retry after a lost commit reply would clear the history that it has moved.
        }
        clear(handle, to);
        handle.execute(
                "UPDATE schema_versions SET table_name = ? WHERE table_name = ?", to.toString(), from.toString());
    }

    private static SchemaVersion read(ResultSet row, String json) throws SQLException {
        return new SchemaVersion(
                TableName.fromText(row.getString("table_name")),
                row.getInt("version"),
                row.getLong("table_created"),
                Instant.ofEpochMilli(row.getLong("seen_at")),
                SchemaVersion.Origin.valueOf(row.getString("origin")),
                row.getString("source"),
                row.getString("user_name"),
                row.getString("problem"),
                json);
    }
}
