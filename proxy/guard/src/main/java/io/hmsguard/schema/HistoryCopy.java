package io.hmsguard.schema;

import io.hmsguard.metastore.TableName;
import io.hmsguard.wire.MemoryBudget;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The stored histories, held in memory so that no schema change waits for a disk or a database. */
record HistoryCopy(boolean loaded, Map<TableName, TableVersions> entries) {
    static final HistoryCopy NONE = new HistoryCopy(false, Map.of());

    /** The stamp changes when the history does. The versions are null if there was no room for them. */
    record TableVersions(
            String stamp, long characters, @Nullable List<SchemaVersion> versions) {
        static TableVersions read(Handle handle, TableName table, String stamp) {
            List<SchemaVersion> versions = VersionTable.historyOf(handle, table);
            return new TableVersions(
                    stamp, versions.stream().mapToLong(it -> it.json().length()).sum(), versions);
        }
    }

    /**
     * Reads only the histories that have changed, or that are known to have been replaced. Gated tables get room
     * first, and the others have the rest, so that a new rule finds theirs at once.
     */
    HistoryCopy refreshed(Handle handle, SchemaPolicy policy, Set<TableName> replaced, MemoryBudget.CacheShare memory) {
        Map<TableName, TableVersions> fresh = new HashMap<>();
        long room = memory.limitWhenHolding(entries.values().stream()
                .filter(entry -> entry.versions != null)
                .mapToLong(TableVersions::characters)
                .sum());
        for (Map.Entry<TableName, String> stored : VersionTable.stamps(handle).entrySet().stream()
                .sorted(Comparator.comparing(stored -> !policy.mayGate(stored.getKey())))
                .toList()) {
            TableName table = stored.getKey();
            TableVersions entry = entries.get(table);
            if (entry == null
                    || !entry.stamp.equals(stored.getValue())
                    || replaced.contains(table)
                    || (entry.versions == null && entry.characters <= room)) {
                entry = TableVersions.read(handle, table, stored.getValue());
            }
            boolean fits = entry.characters <= room;
            fresh.put(table, fits ? entry : new TableVersions(entry.stamp, entry.characters, null));
            room -= fits ? entry.characters : 0;
        }
        return new HistoryCopy(true, fresh);
    }

    List<SchemaVersion> of(TableName table) throws IOException {
        List<SchemaVersion> versions = entries.getOrDefault(table, new TableVersions("", 0, List.of())).versions;
        if (!loaded) {
            throw new IOException("the guard has not been able to read its state yet");
        } else if (versions == null) {
            throw new IOException(
                    "they do not fit in the memory that the guard has for schema histories (a larger heap gives it more)");
        }
        return versions;
    }
}
