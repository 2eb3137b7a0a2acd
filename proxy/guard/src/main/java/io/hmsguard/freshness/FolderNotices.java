package io.hmsguard.freshness;

import com.google.common.base.Splitter;
import io.hmsguard.metastore.TableName;
import io.hmsguard.warehouse.FileNames;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Notices from Flume or HDFS that a folder has changed. Each is stored until the folder has been listed. */
final class FolderNotices {
    /** The notice for one folder, with the latest file name. The generation counts the notices merged into it. */
    record Notice(TableName table, String folder, String file, long generation) {}

    private FolderNotices() {}

    /** Makes the notice for a file, or for a moved or deleted folder. The path is as in {@link FolderPaths}. */
    static Notice about(TableName table, String path) {
        return new Notice(table, FileNames.parentOf(path), FileNames.nameOf(path), 0);
    }

    /** Returns whether a query could read that path below the location of a table or partition. */
    static boolean isRead(String path) {
        String folder = FileNames.parentOf(path);
        String name = FileNames.nameOf(path);
        return FolderTable.canHold(folder)
                && Splitter.on('/').splitToStream(folder).noneMatch(FileNames::isHiddenFolder)
                && (FileNames.isReadByImpala(name) || (!FileNames.isHiddenFolder(name) && !FileNames.isInUse(path)));
    }

    static void add(Handle handle, Collection<Notice> notices, Instant now) {
        for (Notice notice : notices) {
            handle.execute(
                    "INSERT INTO notices VALUES (?, ?, ?, ?, 1) ON CONFLICT (table_name, folder) DO UPDATE SET file = excluded.file, generation = notices.generation + 1",
                    notice.table.toString(),
                    notice.folder,
                    notice.file,
                    now.toEpochMilli());
        }
    }

    static int count(Handle handle) {
        return handle.select("SELECT count(*) FROM notices").mapTo(int.class).one();
    }

    static void removeOn(Handle handle, TableName table, String server) {
        handle.execute(
                "DELETE FROM notices WHERE table_name = ? AND " + FolderPaths.liesOn("folder", server),
                table.toString(),
                FolderPaths.prefixOf(server));
    }

    static List<Notice> of(Handle handle, TableName table, String server, int limit) {
        return handle.select(
                        "SELECT folder, file, generation FROM notices WHERE table_name = ? AND "
                                + FolderPaths.liesOn("folder", server) + " ORDER BY noticed_at LIMIT ?",
                        table.toString(),
                        FolderPaths.prefixOf(server),
                        limit)
                .map((row, context) -> new Notice(table, row.getString(1), row.getString(2), row.getLong(3)))
                .list();
    }

    /** Deletes the notices. One that was repeated after it was read stays, dated to that read. */
    static void done(Handle handle, List<Notice> notices, Instant readAt) {
        for (Notice notice : notices) {
            handle.execute(
                    "DELETE FROM notices WHERE table_name = ? AND folder = ? AND generation = ?",
                    notice.table.toString(),
                    notice.folder,
                    notice.generation);
            handle.execute(
                    "UPDATE notices SET noticed_at = ? WHERE table_name = ? AND folder = ?",
                    readAt.toEpochMilli(),
                    notice.table.toString(),
                    notice.folder);
        }
    }
}
