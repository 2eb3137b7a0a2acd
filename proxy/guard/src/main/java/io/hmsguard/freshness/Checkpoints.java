package io.hmsguard.freshness;

import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The rows of the table {@code marks} whose names start with the prefix and a space: a number for each key. */
record Checkpoints(String prefix) {
    /** An exclamation mark sorts right after a space, so this range selects the prefix and uses the index. */
    private static final String RANGE = " WHERE name >= ? || ' ' AND name < ? || '!'";

    Map<String, Long> read(Handle handle) {
        return handle.select("SELECT name, position FROM marks" + RANGE, prefix, prefix)
                .map((row, context) -> Map.entry(row.getString(1).substring(prefix.length() + 1), row.getLong(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    void set(Handle handle, String key, long position) {
        WatchedTableRows.setMark(handle, prefix + " " + key, position);
    }

    void remove(Handle handle, String key) {
        handle.execute("DELETE FROM marks WHERE name = ?", prefix + " " + key);
    }

    void removeUpTo(Handle handle, long position) {
        handle.execute("DELETE FROM marks" + RANGE + " AND position <= ?", prefix, prefix, position);
    }
}
