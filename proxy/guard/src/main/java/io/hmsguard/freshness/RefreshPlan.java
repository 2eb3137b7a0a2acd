package io.hmsguard.freshness;

import io.hmsguard.freshness.RefreshQueue.QueuedChange;
import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The cheapest statements that are correct for one table's pending changes.
 *
 * @param whole one statement for them all, if statements for partitions are not enough or too many
 * @param partitions a statement for each partition that can have one. They are not needed if the whole one succeeds.
 */
record RefreshPlan(Optional<RefreshStep> whole, List<RefreshStep> partitions) {
    /** A statement, and the items that it takes care of. */
    record RefreshStep(ImpalaStatement statement, List<QueuedChange> items) {}

    /** The keys are empty where the table is not known, or cannot be refreshed by partition. */
    static RefreshPlan of(
            TableName table,
            List<Column> keys,
            List<QueuedChange> items,
            int maxPartitions,
            ReaddedPartitions readded) {
        if (items.stream().anyMatch(item -> item.effect().kind() == Effect.Kind.EXISTENCE)) {
            return new RefreshPlan(Optional.of(new RefreshStep(ImpalaStatement.invalidate(table), items)), List.of());
        }
        Map<ImpalaStatement, List<QueuedChange>> byPartition = new LinkedHashMap<>();
        for (QueuedChange item : items) {
            ImpalaStatement.refresh(table, keys, item.effect().valuesFor(keys))
                    .ifPresent(statement -> byPartition
                            .computeIfAbsent(statement, first -> new ArrayList<>())
                            .add(item));
        }
        List<RefreshStep> partitions = byPartition.entrySet().stream()
                .map(entry -> new RefreshStep(entry.getKey(), entry.getValue()))
                .toList();
        int covered = partitions.stream().mapToInt(step -> step.items.size()).sum();
        if (covered == items.size() && partitions.size() <= maxPartitions) {
            return new RefreshPlan(Optional.empty(), partitions);
        }
        boolean knownPartitionsToo =
                items.stream().anyMatch(item -> item.effect().kind().altersKnownPartitions())
                        || readded.mayBeAmong(table, keys, items);
        return new RefreshPlan(
                Optional.of(new RefreshStep(ImpalaStatement.refresh(table, knownPartitionsToo), items)), partitions);
    }
}
