package io.hmsguard.freshness;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import com.google.common.collect.SetMultimap;
import com.google.common.hash.Hashing;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metastore.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterable;
import org.jspecify.annotations.Nullable;

/** The stored locations of one table's partitions. The metastore cannot be asked which partition lies in a folder. */
record PartitionTable(Handle handle, TableName table) {
    private static final int FOLDERS_AT_ONCE = 500;

    /** A stored partition. The folder is as in {@link FolderPaths}, or null if it cannot be watched. */
    record StoredPartition(List<String> values, @Nullable String folder) {}

    /** Maps each of the folders that is some partition's location to the tables of those partitions. */
    static SetMultimap<String, TableName> tablesAt(Handle handle, Set<String> folders) {
        SetMultimap<String, TableName> tables = HashMultimap.create();
        for (List<String> some : Iterables.partition(folders, FOLDERS_AT_ONCE)) {
            handle.createQuery("SELECT folder, table_name FROM partitions WHERE folder IN (<folders>)")
                    .bindList("folders", some)
                    .map((row, context) -> tables.put(row.getString(1), TableName.fromText(row.getString(2))))
                    .list();
        }
        return tables;
    }

    Optional<StoredPartition> find(List<String> values) {
        return select("partition_values = ?", encode(values)).findOne();
    }

    /** Returns the partitions with these values, however their numbers are padded. */
    List<StoredPartition> spelling(List<String> canonical) {
        return Stream.concat(
                        find(canonical).stream(), select("canonical_values = ?", encode(canonical)).list().stream())
                .toList();
    }

    /** Returns the partitions that lie in that folder or above it, and so read its files. */
    List<StoredPartition> reading(String folder) {
        return FolderPaths.upFrom(folder).stream()
                .flatMap(path -> select("folder = ?", path).list().stream())
                .toList();
    }

    ResultIterable<StoredPartition> all() {
        return select("1 = 1");
    }

    boolean hasMoreThan(int count) {
        return select("1 = 1 LIMIT 1 OFFSET ?", count).findOne().isPresent();
    }

    /** Returns the servers of the partitions outside the table's location. */
    Set<String> servers() {
        return handle.select(
                        "SELECT DISTINCT server FROM partitions WHERE table_name = ? AND server <> ''",
                        table.toString())
                .mapTo(String.class)
                .set();
    }

    /** Returns the outside locations on that server, the most recently found first. */
    List<String> foldersOn(String server, int max) {
        return handle.select(
                        "SELECT folder FROM partitions WHERE table_name = ? AND server <> '' AND server = ? ORDER BY found_at DESC LIMIT ?",
                        table.toString(),
                        server,
                        max)
                .mapTo(String.class)
                .list();
    }

    void save(StoredPartition row, List<String> canonical, long now) {
        delete(row.values);
        handle.createUpdate("INSERT INTO partitions VALUES (?, ?, ?, ?, ?, ?)")
                .bind(0, table.toString())
                .bind(1, encode(row.values))
                .bind(2, canonical.equals(row.values) ? null : encode(canonical))
                .bind(3, row.folder)
                .bind(4, row.folder == null ? FolderPaths.INSIDE : FolderPaths.serverOf(row.folder))
                .bind(5, now)
                .execute();
    }

    void delete(List<String> values) {
        handle.execute(
                "DELETE FROM partitions WHERE table_name = ? AND partition_values = ?",
                table.toString(),
                encode(values));
    }

    static long hash(List<String> values) {
        return hash(encode(values));
    }

    static long hash(String text) {
        return Hashing.murmur3_128().hashUnencodedChars(text).asLong();
    }

    /** Encodes an empty value as Hive does in a partition's name, and escapes what PostgreSQL's text cannot hold. */
    static String encode(List<String> values) {
        return values.stream()
                .map(value -> value.isEmpty() ? PartitionNames.NULL_VALUE : value)
                .map(value -> value.replace("%", "%25").replace("/", "%2F").replace("\0", "%00"))
                .collect(Collectors.joining("/"));
    }

    static List<String> decode(String text) {
        return Splitter.on('/')
                .omitEmptyStrings()
                .splitToStream(text)
                .map(PartitionNames::unescape)
                .toList();
    }

    private ResultIterable<StoredPartition> select(String condition, Object... values) {
        return handle.select(
                        "SELECT partition_values, folder FROM partitions WHERE table_name = ? AND " + condition,
                        ObjectArrays.concat(table.toString(), values))
                .map((row, context) -> new StoredPartition(decode(row.getString(1)), row.getString(2)));
    }
}
