package io.hmsguard.freshness;

import com.google.common.collect.Comparators;
import io.hmsguard.metastore.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The stored work that is due, at one moment. */
record PendingWork(List<TableBacklog> entries) {
    static final PendingWork EMPTY = new PendingWork(List.of());

    /** Work passes through these in order. */
    enum Stage {
        NOTICES,
        FOLDERS,
        QUEUE
    }

    /**
     * One table's work at one stage.
     *
     * @param onlyReload whether all that waits is to reload the whole table, as it does for every table after a crash
     */
    record TableBacklog(TableName table, Stage stage, long items, Instant oldest, boolean onlyReload) {}

    static PendingWork read(Handle handle, Instant now) {
        return new PendingWork(handle.select("""
                SELECT table_name, 'NOTICES', count(*), min(noticed_at), 0 FROM notices GROUP BY table_name
                UNION ALL SELECT table_name, 'FOLDERS', count(*), min(pending_since), 0 FROM folders WHERE pending > 0 GROUP BY table_name
                UNION ALL SELECT table_name, 'QUEUE', count(*), min(noticed_at), min(CASE kind WHEN 'TABLE_AND_PARTITIONS' THEN 1 ELSE 0 END)
                FROM outbox WHERE not_before <= ? GROUP BY table_name""", now.toEpochMilli())
                .map((row, context) -> new TableBacklog(
                        TableName.fromText(row.getString(1)),
                        Stage.valueOf(row.getString(2)),
                        row.getLong(3),
                        Instant.ofEpochMilli(row.getLong(4)),
                        row.getInt(5) == 1))
                .list());
    }

    /** Leaves out work that waits for a table to be watched again, since that is not lag. */
    PendingWork ofWatched(Predicate<TableName> watched) {
        return new PendingWork(entries.stream()
                .filter(entry -> entry.stage == Stage.QUEUE || watched.test(entry.table))
                .toList());
    }

    PendingWork of(TableName table) {
        return new PendingWork(
                entries.stream().filter(entry -> entry.table.equals(table)).toList());
    }

    Set<TableName> tablesAt(Stage stage) {
        return entries.stream()
                .filter(entry -> entry.stage == stage)
                .map(TableBacklog::table)
                .collect(Collectors.toSet());
    }

    Set<TableName> tablesOnlyToReload() {
        return entries.stream()
                .filter(TableBacklog::onlyReload)
                .map(TableBacklog::table)
                .collect(Collectors.toSet());
    }

    long items() {
        return entries.stream().mapToLong(TableBacklog::items).sum();
    }

    /** Returns how long the oldest work has waited. */
    Duration lag(Instant now) {
        return entries.stream()
                .map(entry -> Duration.between(entry.oldest, now))
                .reduce(Duration.ZERO, Comparators::max);
    }
}
