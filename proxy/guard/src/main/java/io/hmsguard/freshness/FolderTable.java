package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ObjectArrays;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metastore.TableName;
import io.hmsguard.warehouse.FileNames;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterable;

/** The stored folders of one table. They are what lets a restart tell a file that is new from one that is not. */
record FolderTable(Handle handle, TableName table) {
    /** This many folders are polled even when idle, since the next file most likely comes in or beside them. */
    static final int NEWEST = 32;

    private static final int MAX_ACTIVE = 5000;

    /** PostgreSQL cannot index much longer paths. A partition's name has at most 767 characters. */
    private static final int MAX_PATH_BYTES = 2304;

    static boolean canHold(String path) {
        return path.getBytes(UTF_8).length <= MAX_PATH_BYTES;
    }

    Optional<FolderState> find(String path) {
        return select("path = ?", path).findOne();
    }

    Map<String, FolderState> childrenOf(String path) {
        return select("parent = ? AND path <> ''", path).collect(Collectors.toMap(FolderState::path, folder -> folder));
    }

    /** Returns the folders in the table's location whose parent is not known to have any. Notices store such folders. */
    List<FolderState> detached() {
        return on(
                        FolderPaths.INSIDE,
                        " AND path <> '' AND NOT EXISTS (SELECT 1 FROM folders above WHERE above.table_name = folders.table_name"
                                + " AND above.path = folders.parent AND above.subfolders > 0)")
                .list();
    }

    /** Returns the folder and every folder below it. */
    List<FolderState> treeOf(String path) {
        return path.isEmpty()
                ? on(FolderPaths.INSIDE, "").list()
                : select("path >= ? AND path < ? AND (path = ? OR path > ?)", path, path + "0", path, path + "/")
                        .list();
    }

    /** Returns the folders that a poll checks, without their ancestors. */
    List<FolderState> worthPolling(String server, Instant activeSince) {
        List<FolderState> folders = new ArrayList<>(active(server, activeSince));
        folders.addAll(on(server, " AND subfolders = 0 ORDER BY modified DESC LIMIT ?", NEWEST)
                .list());
        return folders;
    }

    List<FolderState> active(String server, Instant since) {
        return on(server, " AND active_at > ? ORDER BY active_at DESC LIMIT ?", since.toEpochMilli(), MAX_ACTIVE)
                .list();
    }

    /** Returns the innermost folders with the latest files. A store's times are whole seconds, so many may tie. */
    List<FolderState> newest(String server, int max) {
        return on(server, " AND subfolders = 0 AND modified > 0 ORDER BY modified DESC, path DESC LIMIT ?", max)
                .list();
    }

    /** Returns the last folder with files, if any. It has the latest date, even if the table was copied in any order. */
    List<FolderState> lastByName(String server) {
        return on(
                        server,
                        " AND modified > 0 AND path NOT LIKE ? ORDER BY path DESC LIMIT 1",
                        "%" + PartitionNames.NULL_VALUE + "%")
                .list();
    }

    /** Returns the first folders after that path that a store holds nothing in, such as partitions added ahead. */
    List<FolderState> emptyAfter(String server, String path, int max) {
        return on(server, " AND subfolders = 0 AND modified = 0 AND path > ? ORDER BY path LIMIT ?", path, max)
                .list();
    }

    /** Returns the subfolder that has that many after it. */
    Optional<String> childFromEnd(String path, int after) {
        return select("parent = ? AND path <> '' ORDER BY path DESC LIMIT 1 OFFSET ?", path, after)
                .findOne()
                .map(FolderState::path);
    }

    Set<String> storedAmong(List<String> paths) {
        return paths.isEmpty()
                ? Set.of()
                : handle.createQuery("SELECT path FROM folders WHERE table_name = :table AND path IN (<paths>)")
                        .bind("table", table.toString())
                        .bindList("paths", paths)
                        .mapTo(String.class)
                        .set();
    }

    /** Returns the folders in which a file with a visible name is still open. */
    List<FolderState> withOpenFile(String server) {
        return on(server, " AND in_use <> ''").list().stream()
                .filter(folder -> FileNames.isVisible(folder.inUse()))
                .toList();
    }

    long count() {
        return handle.select("SELECT count(*) FROM folders WHERE table_name = ?", table.toString())
                .mapTo(long.class)
                .one();
    }

    ResultIterable<FolderState> pending() {
        return select("pending > 0 ORDER BY pending_since");
    }

    ResultIterable<FolderState> all() {
        return select("1 = 1");
    }

    @SuppressWarnings("EnumOrdinal") // PendingChange is stored by its ordinal.
    void save(FolderState folder) {
        delete(folder.path());
        if (folder.modified() == FolderListing.GONE && folder.pending() == FolderState.PendingChange.NOTHING) {
            return;
        }
        ByteBuffer keys = ByteBuffer.allocate(Integer.BYTES * folder.keys().length);
        keys.asIntBuffer().put(folder.keys());
        handle.execute(
                "INSERT INTO folders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                table.toString(),
                folder.path(),
                FileNames.parentOf(folder.path()),
                folder.listedAt(),
                folder.modified(),
                folder.settled() ? 1 : 0,
                folder.subfolders(),
                keys.array(),
                folder.signature(),
                folder.activeAt(),
                folder.rolledAt(),
                folder.pending().ordinal(),
                folder.pendingSince(),
                folder.inUse(),
                folder.inUseSince(),
                folder.empty());
    }

    /** A change that came after the folder was read stays pending. */
    void clearPending(FolderState folder) {
        handle.execute(
                "UPDATE folders SET pending = CASE WHEN signature = ? THEN 0 WHEN rolled_at = ? THEN 1 ELSE pending END, pending_since = listed_at"
                        + " WHERE table_name = ? AND path = ?",
                folder.signature(),
                folder.rolledAt(),
                table.toString(),
                folder.path());
        handle.execute(
                "DELETE FROM folders WHERE table_name = ? AND path = ? AND pending = 0 AND modified = ?",
                table.toString(),
                folder.path(),
                FolderListing.GONE);
    }

    void delete(String path) {
        handle.execute("DELETE FROM folders WHERE table_name = ? AND path = ?", table.toString(), path);
    }

    private ResultIterable<FolderState> on(String server, String rest, Object... values) {
        return select(
                FolderPaths.liesOn("path", server) + rest, ObjectArrays.concat(FolderPaths.prefixOf(server), values));
    }

    private ResultIterable<FolderState> select(String condition, Object... values) {
        return handle.select(
                        "SELECT * FROM folders WHERE table_name = ? AND " + condition,
                        ObjectArrays.concat(table.toString(), values))
                .map((row, context) -> read(row));
    }

    @SuppressWarnings("EnumOrdinal")
    private static FolderState read(ResultSet row) throws SQLException {
        IntBuffer stored = ByteBuffer.wrap(Objects.requireNonNullElse(row.getBytes("file_keys"), new byte[0]))
                .asIntBuffer();
        int[] keys = new int[stored.remaining()];
        stored.get(keys);
        return new FolderState(
                row.getString("path"),
                row.getLong("listed_at"),
                row.getLong("modified"),
                row.getBoolean("settled"),
                row.getInt("subfolders"),
                keys,
                row.getLong("signature"),
                row.getLong("active_at"),
                row.getLong("rolled_at"),
                FolderState.PendingChange.values()[row.getInt("pending")],
                row.getLong("pending_since"),
                row.getString("in_use"),
                row.getLong("in_use_since"),
                row.getString("empty_file"));
    }
}
