package io.hmsguard.schema;

import io.hmsguard.metastore.TableName;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The stored URL of each table's schema, and which tables are known to have been dropped. */
final class SchemaTableRows {
    /** One table as it was last seen. The URL is empty if it has none below the roots. */
    record SchemaTableRow(TableName table, long created, String url, boolean dropped) {}

    private SchemaTableRows() {}

    /** Includes the tables that have only a history, as those with a literal do. */
    static List<SchemaTableRow> all(Handle handle) {
        return handle.select("""
                        SELECT table_name, table_created, url, dropped FROM schema_tables
                        UNION ALL SELECT DISTINCT table_name, 0, '', 0 FROM schema_versions
                        WHERE table_name NOT IN (SELECT table_name FROM schema_tables)""")
                .map((row, context) -> new SchemaTableRow(
                        TableName.fromText(row.getString(1)), row.getLong(2), row.getString(3), row.getInt(4) == 1))
                .list();
    }

    static boolean isDropped(Handle handle, TableName table) {
        return handle.select("SELECT 1 FROM schema_tables WHERE table_name = ? AND dropped = 1", table.toString())
                .mapTo(int.class)
                .findOne()
                .isPresent();
    }

    static void save(Handle handle, SchemaTableRow row) {
        handle.execute("DELETE FROM schema_tables WHERE table_name = ?", row.table.toString());
        if (row.dropped || !row.url.isEmpty()) {
            handle.execute(
                    "INSERT INTO schema_tables VALUES (?, ?, ?, ?)",
                    row.table.toString(),
                    row.created,
                    row.url,
                    row.dropped ? 1 : 0);
        }
    }
}
