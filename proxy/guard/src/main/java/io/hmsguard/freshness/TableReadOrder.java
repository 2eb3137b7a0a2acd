package io.hmsguard.freshness;

import com.google.common.base.Splitter;
import io.hmsguard.metastore.TableName;
import io.hmsguard.warehouse.Location;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The order in which a listing reads tables: first those with waiting work, then the most recently rolled. */
final class TableReadOrder {
    /** A batch is well within what a metastore returns at once, even for tables of thousands of columns. */
    private static final int BATCH = 50;

    private static final int MAX_FOLDER_NAMES = 10_000;

    private final Set<TableName> unread = new LinkedHashSet<>();
    private final Set<String> pushedFolders = ConcurrentHashMap.newKeySet();
    private volatile Set<TableName> waitedFor = Set.of();

    /** Any thread may call this. */
    void prefer(Set<TableName> tables) {
        waitedFor = tables;
    }

    /** Any thread may call this. An unread table's location is unknown, but is most often named after the table. */
    void preferTablesOf(Location path) {
        if (pushedFolders.size() < MAX_FOLDER_NAMES) {
            Splitter.on('/')
                    .split(path.parent().path().toLowerCase(Locale.ROOT))
                    .forEach(pushedFolders::add);
        }
    }

    void begin(Collection<TableName> tables) {
        unread.clear();
        unread.addAll(tables);
    }

    /** Returns some tables of one database, or none when all have been read. */
    List<TableName> next() {
        Set<TableName> waiting = waitedFor;
        Predicate<TableName> preferred = table -> waiting.contains(table) || pushedFolders.contains(table.table());
        Predicate<TableName> wanted = unread.stream().anyMatch(preferred) ? preferred : table -> true;
        String database = unread.stream()
                .filter(wanted)
                .findFirst()
                .map(TableName::database)
                .orElse("");
        List<TableName> batch = unread.stream()
                .filter(wanted.and(table -> table.database().equals(database)))
                .limit(BATCH)
                .toList();
        batch.forEach(unread::remove);
        if (batch.isEmpty()) {
            pushedFolders.clear();
        }
        return batch;
    }
}
