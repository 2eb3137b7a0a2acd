package io.hmsguard.freshness;

import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;

/** Partitions written through any guard, on their way to the watcher, which reads their current locations. */
final class WrittenPartitions {
    private static final int MAX_PENDING = 20_000;
    private static final int MAX_VALUES_LENGTH = 767;
    private static final int TAKEN_AT_ONCE = 500;

    /** These replace the values when a write names no partition: some may be new or gone, or may also have moved. */
    private static final String ANY = "";

    private static final String ANY_ALTERED = "/";

    /** Marks a row that the watcher is reading, so that a new write of the same partition gets a row of its own. */
    private static final String CLAIMED = "//";

    /** A written partition, or a write to unnamed partitions of the table. */
    record WrittenPartition(TableName table, String values) {
        /** Returns no values if the write named no partition. */
        List<String> partition() {
            return PartitionTable.decode(values);
        }

        boolean mayHaveMovedAny() {
            return values.equals(CLAIMED + ANY_ALTERED);
        }

        private WrittenPartition claimed() {
            return values.startsWith(CLAIMED) ? this : new WrittenPartition(table, CLAIMED + values);
        }

        private void insert(Handle handle) {
            handle.execute(
                    "INSERT INTO written_partitions VALUES (?, ?) ON CONFLICT DO NOTHING", table.toString(), values);
        }

        void delete(Handle handle) {
            handle.execute(
                    "DELETE FROM written_partitions WHERE table_name = ? AND partition_values = ?",
                    table.toString(),
                    values);
        }
    }

    private final Supplier<FreshnessPolicy> policies;
    private final Store store;
    private final Set<WrittenPartition> pending = ConcurrentHashMap.newKeySet();

    WrittenPartitions(Supplier<FreshnessPolicy> policies, Store store) {
        this.policies = policies;
        this.store = store;
    }

    /** The call never blocks. */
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
            store.write(handle -> taken.forEach(written -> written.insert(handle)));
        } catch (Throwable e) {
            pending.addAll(taken);
            throw e;
        }
    }

    /** Returns some of the wanted rows. Each stays stored until its reader deletes it. */
    static List<WrittenPartition> claim(Store store, Predicate<WrittenPartition> wanted) throws StoreException {
        List<WrittenPartition> some = store.read(handle -> handle.select(
                        "SELECT table_name, partition_values FROM written_partitions")
                .map((row, context) -> new WrittenPartition(TableName.fromText(row.getString(1)), row.getString(2)))
                .withStream(rows -> rows.filter(row -> wanted.test(row.claimed()))
                        .limit(TAKEN_AT_ONCE)
                        .toList()));
        if (!some.isEmpty()) {
            store.write(handle -> some.forEach(written -> {
                written.delete(handle);
                written.claimed().insert(handle);
            }));
        }
        return some.stream().map(WrittenPartition::claimed).distinct().toList();
    }
}
