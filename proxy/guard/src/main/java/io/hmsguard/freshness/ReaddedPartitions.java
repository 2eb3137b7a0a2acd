package io.hmsguard.freshness;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.hmsguard.freshness.RefreshQueue.QueuedChange;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.TableName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Tells whether a partition may have been dropped and added again. A plain REFRESH compares only names, so it would
 * keep such a partition's old location. The drop and the add can fall into one round of statements, or into two.
 */
final class ReaddedPartitions {
    private static final int MAX_TABLES = 100_000;

    /** This holds when the last plain REFRESH for drops ended. That may have seen an add sent by then. */
    private final Cache<TableName, Instant> dropsEnded = newCache();

    /** This holds when the last plain REFRESH for adds was planned. An earlier drop can be stored after that. */
    private final Cache<TableName, Instant> addsRead = newCache();

    /** The statements that the previous watcher sent before this time are unknown. */
    private final Instant startedAt;

    ReaddedPartitions(Instant startedAt) {
        this.startedAt = asStored(startedAt);
    }

    private static Cache<TableName, Instant> newCache() {
        return Caffeine.newBuilder()
                .maximumSize(MAX_TABLES)
                .executor(Runnable::run)
                .build();
    }

    boolean mayBeAmong(TableName table, List<Column> keys, List<QueuedChange> items) {
        Instant addsAfter = Objects.requireNonNullElse(dropsEnded.getIfPresent(table), startedAt.minusMillis(1));
        Instant dropsFrom = Objects.requireNonNullElse(addsRead.getIfPresent(table), Instant.MIN);
        return overlap(partitionsOf(items, keys, true), partitionsOf(items, keys, false))
                || items.stream()
                        .anyMatch(item -> isDrop(item)
                                ? item.noticedAt().isBefore(dropsFrom)
                                : !item.noticedAt().isAfter(addsAfter));
    }

    /** Records a plain REFRESH of the whole table. */
    void refreshed(TableName table, List<QueuedChange> items, Instant readAt, Instant endedAt) {
        if (items.stream().anyMatch(ReaddedPartitions::isDrop)) {
            dropsEnded.put(table, endedAt);
        }
        if (!items.stream().allMatch(ReaddedPartitions::isDrop)) {
            addsRead.put(table, asStored(readAt));
        }
    }

    private static Instant asStored(Instant time) {
        return time.truncatedTo(ChronoUnit.MILLIS);
    }

    private static boolean isDrop(QueuedChange item) {
        return item.effect().kind().isDrop();
    }

    private static Set<List<String>> partitionsOf(List<QueuedChange> items, List<Column> keys, boolean dropped) {
        return items.stream()
                .filter(item -> isDrop(item) == dropped)
                .map(item -> item.effect().valuesFor(keys))
                .collect(Collectors.toSet());
    }

    /** A partition with no values stands for any. */
    private static boolean overlap(Set<List<String>> dropped, Set<List<String>> added) {
        return (dropped.contains(List.<String>of()) && !added.isEmpty())
                || (added.contains(List.<String>of()) && !dropped.isEmpty())
                || !Collections.disjoint(dropped, added);
    }
}
