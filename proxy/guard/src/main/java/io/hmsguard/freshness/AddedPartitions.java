package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The partitions that the guard has lately registered itself. */
public final class AddedPartitions {
    private static final int KEPT = 10_000;

    /** One registration. The folder is below the table's location. */
    public record AddedPartition(TableName table, String folder, Instant addedAt) {}

    private AddedPartitions() {}

    static void add(Handle handle, AddedPartition added) {
        handle.execute(
                "INSERT INTO added_partitions VALUES (?, ?, ?)",
                added.table.toString(),
                added.folder,
                added.addedAt.toEpochMilli());
        handle.execute(
                "DELETE FROM added_partitions WHERE added_at < (SELECT added_at FROM added_partitions ORDER BY added_at DESC LIMIT 1 OFFSET ?)",
                KEPT);
    }

    /** Returns the newest first. An empty name selects all tables. */
    static List<AddedPartition> latest(Handle handle, String table, int limit) {
        return handle.select(
                        "SELECT table_name, folder, added_at FROM added_partitions WHERE ? IN ('', table_name) ORDER BY added_at DESC LIMIT ?",
                        table,
                        limit)
                .map((row, context) -> new AddedPartition(
                        TableName.fromText(row.getString(1)), row.getString(2), Instant.ofEpochMilli(row.getLong(3))))
                .list();
    }
}
