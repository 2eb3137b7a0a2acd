package io.hmsguard.schema;

import io.hmsguard.config.SchemaPolicy;
import io.hmsguard.metastore.TableName;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The histories of gated tables in a shared database, held in memory so that no schema change waits for that. */
record HistoryCopy(boolean loaded, Map<TableName, Entry> entries) {
    static final HistoryCopy NONE = new HistoryCopy(false, Map.of());

    private static final long MAX_CHARACTERS = Runtime.getRuntime().maxMemory() / 16;

    /** The stamp changes when the history does. The versions are null if there was no room for them. */
    record Entry(String stamp, @Nullable List<SchemaVersion> versions) {}

    /** Reads only the histories that have changed. */
    HistoryCopy refreshed(Handle handle, SchemaPolicy policy) {
        Map<TableName, Entry> fresh = new HashMap<>();
        long room = MAX_CHARACTERS;
        for (Map.Entry<TableName, String> stored : VersionTable.stamps(handle).entrySet()) {
            if (policy.mayGate(stored.getKey())) {
                Entry held = entries.get(stored.getKey());
                List<SchemaVersion> versions = held != null && held.stamp.equals(stored.getValue())
                        ? held.versions
                        : VersionTable.historyOf(handle, stored.getKey());
                long size = versions == null
                        ? 0
                        : versions.stream().mapToLong(it -> it.json().length()).sum();
                fresh.put(stored.getKey(), new Entry(stored.getValue(), size <= room ? versions : null));
                room -= size <= room ? size : 0;
            }
        }
        return new HistoryCopy(true, fresh);
    }

    List<SchemaVersion> of(TableName table) throws IOException {
        List<SchemaVersion> versions = entries.getOrDefault(table, new Entry("", List.of())).versions;
        if (!loaded) {
            throw new IOException("the guard has not reached its database yet");
        } else if (versions == null) {
            throw new IOException("its history does not fit in a sixteenth of the guard's heap");
        }
        return versions;
    }
}
