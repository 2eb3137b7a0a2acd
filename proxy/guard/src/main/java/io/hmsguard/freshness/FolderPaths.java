package io.hmsguard.freshness;

import com.google.common.base.Splitter;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Layout;
import io.hmsguard.warehouse.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The paths under which a table's folders are stored. One that a walk from the table's location reaches is relative to
 * that location. Any other is outside: it is some partition's own location, or lies below one, and is a whole URL.
 */
record FolderPaths(Location root, Layout layout) {
    /** This stands in place of a server for the folders below the table's own location. */
    static final String INSIDE = "";

    private static final String AFTER_SCHEME = "://";

    static boolean isOutside(String path) {
        return path.contains(AFTER_SCHEME);
    }

    static String serverOf(String path) {
        return isOutside(path)
                ? path.substring(0, path.indexOf('/', path.indexOf(AFTER_SCHEME) + AFTER_SCHEME.length()))
                : INSIDE;
    }

    /** Returns an SQL condition, matching the indexes, for paths on that server. Bind {@link #prefixOf} to it. */
    static String liesOn(String column, String server) {
        return "%1$s %2$s '%%://%%' AND substr(%1$s, 1, %3$s) = ?"
                .formatted(
                        column,
                        server.equals(INSIDE) ? "NOT LIKE" : "LIKE",
                        prefixOf(server).length());
    }

    static String prefixOf(String server) {
        return server.equals(INSIDE) ? "" : server + "/";
    }

    /** Returns the path and those of its ancestors that could be the location of a partition that reads it. */
    static List<String> upFrom(String path) {
        List<String> paths = new ArrayList<>(List.of(path));
        String top = serverOf(path);
        for (String above = FileNames.parentOf(path);
                above.length() > top.length();
                above = FileNames.parentOf(above)) {
            paths.add(above);
        }
        if (isOutside(path)) {
            return paths.subList(0, Math.min(paths.size(), Layout.MAX_SUBFOLDERS + 1));
        } else if (!path.isEmpty()) {
            paths.add("");
        }
        return paths;
    }

    /** Returns nothing for a location that cannot be watched. */
    Optional<String> pathOf(Location location) {
        if (location.isHttp() || location.isPartial() || location.path().equals("/")) {
            return Optional.empty();
        }
        return (location.equals(root) ? Optional.of("") : location.below(root))
                .filter(path -> !layout.isTooDeep(path)
                        && Splitter.on('/').splitToStream(path).noneMatch(FileNames::isHiddenFolder))
                .or(() -> Optional.of(location.toString()))
                .filter(FolderTable::canHold);
    }

    String urlOf(String path) {
        return isOutside(path) ? path : (path.isEmpty() ? root : root.child(path)).toString();
    }

    /** Returns the path as if it were on the table's server, since one server may have several names. */
    String onTablesServer(String path) {
        return path.startsWith(root.scheme() + AFTER_SCHEME)
                ? new Location(
                                root.scheme(),
                                root.authority(),
                                path.substring(serverOf(path).length()),
                                "")
                        .below(root)
                        .orElse(path)
                : path;
    }

    /** Returns whether the folder is the one that is named after those values. */
    boolean isUsualFor(List<String> values, String path) {
        return !isOutside(path)
                && layout.placeOf(path)
                        .filter(place -> place.folder().equals(path))
                        .filter(place -> place.values().equals(layout.canonical(values)))
                        .isPresent();
    }
}
