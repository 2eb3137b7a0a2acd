package io.hmsguard.freshness;

import com.google.common.collect.SetMultimap;
import io.hmsguard.freshness.FolderNotices.Notice;
import io.hmsguard.metastore.TableName;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Location;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** The locations of the tables whose files are watched, indexed so that a path finds its tables among thousands. */
final class TableRoots {
    private final Map<TableName, Location> roots;
    private final boolean complete;
    private final NavigableMap<String, List<TableName>> byPath = new TreeMap<>();
    private final Set<String> servers = new HashSet<>();

    /** The index is incomplete while some tables have not been read for the first time. */
    TableRoots(Map<TableName, Location> roots, boolean complete) {
        this.roots = roots;
        this.complete = complete;
        roots.forEach((table, root) -> {
            byPath.computeIfAbsent(root.path(), path -> new ArrayList<>()).add(table);
            servers.add(root.server());
        });
    }

    boolean isComplete() {
        return complete;
    }

    /** Returns the tables at or below that path, on any server. */
    Stream<TableName> atOrBelow(String path) {
        return Stream.concat(
                        Stream.of(byPath.getOrDefault(path, List.of())),
                        byPath.subMap(path + "/", path + "0").values().stream())
                .flatMap(List::stream);
    }

    /** Returns a notice for each table that would read that path below its own location. */
    List<Notice> noticesInside(Location path) {
        List<Notice> notices = new ArrayList<>();
        for (Location above = path; !above.path().equals("/"); ) {
            above = above.parent();
            for (TableName table : byPath.getOrDefault(above.path(), List.of())) {
                Location root = roots.getOrDefault(table, above);
                // A path with no host is from a client with a default file system of its own. It is only a hint.
                (path.isPartial() ? new Location(root.scheme(), root.authority(), path.path(), "") : path)
                        .below(root)
                        .filter(FolderNotices::isRead)
                        .ifPresent(below -> notices.add(FolderNotices.about(table, below)));
            }
        }
        return notices;
    }

    /** Maps each path to a notice for each table that would read it in a partition outside the table's location. */
    Map<Location, List<Notice>> noticesOutside(Handle handle, Collection<Location> paths) {
        Set<String> folders = new HashSet<>();
        paths.stream().flatMap(this::urlsOf).forEach(url -> folders.addAll(candidatesFor(url)));
        SetMultimap<String, TableName> tables = PartitionTable.tablesAt(handle, folders);
        Map<Location, List<Notice>> notices = new LinkedHashMap<>();
        for (Location path : paths) {
            urlsOf(path)
                    .forEach(url -> candidatesFor(url).stream()
                            .filter(folder ->
                                    folder.equals(url) || FolderNotices.isRead(url.substring(folder.length() + 1)))
                            .forEach(folder -> tables.get(folder).stream()
                                    .filter(table -> !complete || roots.containsKey(table))
                                    .forEach(table -> notices.computeIfAbsent(path, none -> new ArrayList<>())
                                            .add(
                                                    folder.equals(url)
                                                            ? new Notice(table, folder, "", 0)
                                                            : FolderNotices.about(table, url)))));
        }
        return notices;
    }

    private Stream<String> urlsOf(Location path) {
        return path.isPartial() ? servers.stream().map(server -> server + path.path()) : Stream.of(path.toString());
    }

    /** The path may itself be a partition's folder, which has been moved or deleted. */
    private static List<String> candidatesFor(String url) {
        String parent = FileNames.parentOf(url);
        boolean hasFolder = parent.length() > FolderPaths.serverOf(url).length();
        return Stream.concat(Stream.of(url), hasFolder ? FolderPaths.upFrom(parent).stream() : Stream.empty())
                .filter(FolderTable::canHold)
                .toList();
    }
}
