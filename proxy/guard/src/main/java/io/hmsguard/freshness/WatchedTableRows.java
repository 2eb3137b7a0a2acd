package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** What is stored of each watched table, and the marks from which work resumes after a restart. */
final class WatchedTableRows {
    /** The identity and shape are those of {@link WatchedTableDefinition}. */
    record WatchedTableRow(String identity, String shape, String schema, Instant since, long sweptAt) {}

    private static final String DROPPED = "dropped ";
    private static final String LOCATED = "located ";

    private WatchedTableRows() {}

    static Optional<WatchedTableRow> find(Handle handle, TableName table) {
        return handle.select("SELECT * FROM watched_tables WHERE table_name = ?", table.toString())
                .map((row, context) -> new WatchedTableRow(
                        row.getString("table_identity"),
                        row.getString("shape"),
                        row.getString("schema_print"),
                        Instant.ofEpochMilli(row.getLong("since")),
                        row.getLong("swept_at")))
                .findOne();
    }

    /** Returns the tables, the most recently rolled first, without those that are marked as dropped. */
    static List<TableName> names(Handle handle) {
        return handle.select(
                        "SELECT table_name FROM watched_tables WHERE NOT EXISTS (SELECT 1 FROM marks WHERE name = ? || table_name) ORDER BY last_roll DESC, table_name",
                        DROPPED)
                .mapTo(String.class)
                .map(TableName::fromText)
                .list();
    }

    /** Forgets any earlier table of that name. */
    static WatchedTableRow begin(Handle handle, TableName table, WatchedTableDefinition definition, Instant since) {
        remove(handle, table);
        handle.execute(
                "INSERT INTO watched_tables VALUES (?, ?, ?, '', ?, 0, 0)",
                table.toString(),
                definition.identity(),
                definition.shape(),
                since.toEpochMilli());
        return new WatchedTableRow(definition.identity(), definition.shape(), "", since, 0);
    }

    static void remove(Handle handle, TableName table) {
        for (String stored : List.of("watched_tables", "folders", "notices", "partitions")) {
            handle.execute("DELETE FROM " + stored + " WHERE table_name = ?", table.toString());
        }
        handle.execute("DELETE FROM marks WHERE name IN (?, ?)", DROPPED + table, LOCATED + table);
    }

    /** Returns false if the table was marked already. */
    static boolean markDropped(Handle handle, TableName table, Instant now) {
        return handle.execute(
                        "INSERT INTO marks VALUES (?, ?) ON CONFLICT DO NOTHING", DROPPED + table, now.toEpochMilli())
                > 0;
    }

    /** Returns whether the table was marked. */
    static boolean unmarkDropped(Handle handle, TableName table) {
        return handle.execute("DELETE FROM marks WHERE name = ?", DROPPED + table) > 0;
    }

    static List<TableName> droppedBefore(Handle handle, Instant time) {
        return handle.select(
                        "SELECT name FROM marks WHERE name LIKE ? AND position < ?", DROPPED + "%", time.toEpochMilli())
                .mapTo(String.class)
                .map(name -> TableName.fromText(name.substring(DROPPED.length())))
                .list();
    }

    static boolean isLocated(Handle handle, TableName table) {
        return mark(handle, LOCATED + table).isPresent();
    }

    static void setLocated(Handle handle, TableName table) {
        setMark(handle, LOCATED + table, 0);
    }

    static void setShape(Handle handle, TableName table, String shape) {
        set(handle, table, "shape", shape);
    }

    static void setSchema(Handle handle, TableName table, String schema) {
        set(handle, table, "schema_print", schema);
    }

    static void setSwept(Handle handle, TableName table, long at) {
        set(handle, table, "swept_at", at);
    }

    static void setLastRoll(Handle handle, TableName table, Instant time) {
        set(handle, table, "last_roll", time.toEpochMilli());
    }

    private static void set(Handle handle, TableName table, String column, Object value) {
        handle.execute("UPDATE watched_tables SET " + column + " = ? WHERE table_name = ?", value, table.toString());
    }

    static Map<TableName, Instant> lastRolls(Handle handle) {
        return times(handle, "last_roll");
    }

    static Map<TableName, Instant> lastSweeps(Handle handle) {
        return times(handle, "swept_at");
    }

    private static Map<TableName, Instant> times(Handle handle, String column) {
        return handle.select("SELECT table_name, %1$s FROM watched_tables WHERE %1$s > 0".formatted(column))
                .map((row, context) ->
                        Map.entry(TableName.fromText(row.getString(1)), Instant.ofEpochMilli(row.getLong(2))))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    static Optional<Long> mark(Handle handle, String name) {
        return handle.select("SELECT position FROM marks WHERE name = ?", name)
                .mapTo(Long.class)
                .findOne();
    }

    static void setMark(Handle handle, String name, long position) {
        handle.execute(
                "INSERT INTO marks VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET position = excluded.position",
                name,
                position);
    }

    static void clearMarks(Handle handle, String prefix) {
        handle.execute("DELETE FROM marks WHERE name LIKE ?", prefix + "%");
    }
}
