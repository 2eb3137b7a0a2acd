package io.hmsguard.freshness;

import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/**
 * Partitions written through any guard, on their way to the watcher, which reads where they lie now. One that is lost
 * is found by a later survey.
 */
final class WrittenPartitions {
    private static final int MAX_PENDING = 20_000;
    private static final int MAX_VALUES_LENGTH = 767;
    private static final int TAKEN_AT_ONCE = 500;

    /** In place of values, for a write that names no partition: some may be new or gone, or also have moved. */
    private static final String ANY = "";

    private static final String ANY_ALTERED = "/";

    /** One partition, or any. */
    record WrittenPartition(TableName table, String values) {
        /** Empty for any. */
        List<String> partition() {
            return PartitionTable.decode(values);
        }

        boolean mayHaveMovedAny() {
            return values.equals(ANY_ALTERED);
        }
    }

    private final Supplier<FreshnessPolicy> policies;
    private final Store store;
    private final Set<WrittenPartition> pending = ConcurrentHashMap.newKeySet();

    WrittenPartitions(Supplier<FreshnessPolicy> policies, Store store) {
        this.policies = policies;
        this.store = store;
    }

    /** Never blocks. */
    void add(Effect effect) {
        boolean watched = policies.get()
                .ruleFor(effect.table())
                .filter(rule -> rule.watch() != FreshnessPolicy.Watch.NONE)
                .isPresent();
        if (watched && pending.size() < MAX_PENDING && ImpalaStatement.canName(effect.table())) {
            String values = PartitionTable.encode(effect.partition());
            String unnamed = effect.kind().altersKnownPartitions() ? ANY_ALTERED : ANY;
            pending.add(new WrittenPartition(
                    effect.table(), values.isEmpty() || values.length() > MAX_VALUES_LENGTH ? unnamed : values));
        }
    }

    void flush() throws StoreException {
        List<WrittenPartition> taken = List.copyOf(pending);
        if (taken.isEmpty()) {
            return;
        }
        taken.forEach(pending::remove);
        try {
            store.write(handle -> taken.forEach(written -> handle.execute(
                    "INSERT INTO written_partitions VALUES (?, ?) ON CONFLICT DO NOTHING",
                    written.table.toString(),
                    written.values)));
        } catch (StoreException e) {
            pending.addAll(taken);
            throw e;
        }
    }

    /** Some, by table. It looks first, since there are seldom any. */
    static Map<TableName, List<WrittenPartition>> take(Store store) throws StoreException {
        List<WrittenPartition> some = store.read(WrittenPartitions::some);
        if (!some.isEmpty()) {
            store.write(handle -> some.forEach(written -> handle.execute(
                    "DELETE FROM written_partitions WHERE table_name = ? AND partition_values = ?",
                    written.table.toString(),
                    written.values)));
        }
        return some.stream().collect(Collectors.groupingBy(WrittenPartition::table));
    }

    private static List<WrittenPartition> some(Handle handle) {
        return handle.select("SELECT table_name, partition_values FROM written_partitions LIMIT ?", TAKEN_AT_ONCE)
                .map((row, context) -> new WrittenPartition(TableName.fromText(row.getString(1)), row.getString(2)))
                .list();
    }
}
