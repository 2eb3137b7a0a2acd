package io.hmsguard.freshness;

import com.google.common.base.Splitter;
import io.hmsguard.config.Location;
import io.hmsguard.metastore.TableName;
import io.hmsguard.warehouse.FileNames;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Word that something has changed in a folder, from Flume or HDFS. It is stored until the folder has been listed. */
final class Notices {
    /** One for each folder, with the last name. The generation counts how often it has been given. */
    record Notice(TableName table, String folder, String file, long generation) {}

    private Notices() {}

    /** A notice for each table that would read that path. */
    static Stream<Notice> about(Location path, Map<TableName, Location> roots) {
        return roots.entrySet().stream()
                .flatMap(table -> below(table.getValue(), path).filter(Notices::isRead).stream()
                        .map(below ->
                                new Notice(table.getKey(), FileNames.parentOf(below), FileNames.nameOf(below), 0)));
    }

    /** A path with no host is from a client with a default file system of its own. It is only a hint, so any will do. */
    private static Optional<String> below(Location root, Location path) {
        return (path.isPartial() ? new Location(root.scheme(), root.authority(), path.path(), "") : path).below(root);
    }

    private static boolean isRead(String path) {
        String folder = FileNames.parentOf(path);
        String name = FileNames.nameOf(path);
        return FolderTable.canHold(folder)
                && Splitter.on('/').splitToStream(folder).noneMatch(FileNames::isHiddenFolder)
                && (FileNames.isVisible(name) || (!FileNames.isHiddenFolder(name) && !FileNames.isInUse(path)));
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

    static List<Notice> of(Handle handle, TableName table, int limit) {
        return handle.select(
                        "SELECT folder, file, generation FROM notices WHERE table_name = ? ORDER BY noticed_at LIMIT ?",
                        table.toString(),
                        limit)
                .map((row, context) -> new Notice(table, row.getString(1), row.getString(2), row.getLong(3)))
                .list();
    }

    /** One that has been given again since it was read stays, as of that time. */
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
