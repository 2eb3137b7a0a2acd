package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.carrotsearch.hppc.LongHashSet;
import com.google.common.hash.Hashing;
import io.hmsguard.warehouse.Layout;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Compares a table's folders with its partitions after a sweep. It only reports, and changes nothing. */
record Survey(Context context, WatchedTable table) {
    private static final long RECENT_MILLIS = 2000;

    void run() throws IOException {
        long start = context.clock().millis();
        Layout layout = table.layout();
        LongHashSet registered = new LongHashSet();
        if (!layout.keys().isEmpty()) {
            context.withMetastore(catalogue ->
                    catalogue.forEachPartition(table.name, values -> registered.add(hash(layout.canonical(values)))));
        }

        Instant stuckBefore = context.clock().instant().minus(table.rule.stuckAfter());
        Set<Findings.Item> found = new LinkedHashSet<>();
        context.store().read(handle -> {
            new FolderTable(handle, table.name).all().forEach(folder -> {
                folder.faultyFiles(stuckBefore).forEach(found::add);
                Layout.Place place = layout.placeOf(folder.path()).orElse(null);
                if (folder.keys().length == 0 || folder.pending() != Folder.Pending.NOTHING) {
                    return;
                } else if (place == null) {
                    found.add(new Findings.Item(Findings.Kind.MISFIT, folder.path()));
                } else if (!place.values().isEmpty() && !registered.contains(hash(place.values()))) {
                    Findings.Item item = new Findings.Item(Findings.Kind.UNREGISTERED, place.folder());
                    // One that has just had a roll may have been registered since the partitions were listed.
                    if (start - folder.rolledAt() > RECENT_MILLIS
                            || table.findings.items().contains(item)) {
                        found.add(item);
                    }
                }
            });
            return found;
        });
        table.findings.replace(List.copyOf(found));
    }

    private static long hash(List<String> values) {
        return Hashing.murmur3_128()
                .hashString(String.join("\0", values), UTF_8)
                .asLong();
    }
}
