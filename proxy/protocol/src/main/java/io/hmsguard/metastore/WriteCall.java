package io.hmsguard.metastore;

import com.google.common.base.Suppliers;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/** A call that writes tables or partitions. It says what the write may do, whatever its outcome. */
public final class WriteCall extends Call {
    /** This stands for a number of partitions that the request does not bound. */
    public static final long ANY = Long.MAX_VALUE;

    /** A write to more partitions than this counts as one to the table, and the rest are not decoded. */
    private static final int MAX_EFFECTS = 100;

    private static final int LIST_HEADER_BYTES = 5;

    /** The most partitions that a write can add to a table, and the most that it can drop. */
    public record CountChange(TableName table, long added, long dropped) {}

    private final HiveMethod.Writes writes;
    private final Supplier<List<Effect>> effects =
            Suppliers.memoize(() -> readEffects().distinct().toList());

    WriteCall(HiveMethod method, HiveMethod.Writes writes, Message message) {
        super(method, message);
        this.writes = writes;
    }

    public WriteOperation operation() {
        return writes.operation();
    }

    /** Returns the table as the call would store it, if the operation stores a table. */
    public HiveTable storedTable() {
        return new HiveTable(arguments().structsAt(writes.stored()).findFirst().orElse(Struct.EMPTY));
    }

    /** Edits each table, partition or partition spec that the call stores. */
    public WriteCall editStored(UnaryOperator<Struct> change) {
        return writes.stored().isEmpty() ? this : (WriteCall) edit(all -> all.editAt(writes.stored(), change));
    }

    /** Returns the database that the call drops, together with any tables in it. */
    public Optional<String> droppedDatabase() {
        return Optional.of(arguments())
                .filter(all -> operation() == WriteOperation.DROP_DATABASE)
                .flatMap(all -> all.string(1).or(() -> all.struct(1).string(1)))
                .map(name -> new TableRef(name, "").name().database());
    }

    /** Returns the transactions that ask for write ids, or the one that commits. */
    public List<Long> transactions() {
        Struct request = arguments().struct(1);
        if (operation() == WriteOperation.COMMIT) {
            return request.number(1, TType.I64).stream().boxed().toList();
        }
        return request.list(3).filter(ids -> ids.bytes().get(0) == TType.I64).stream()
                .flatMap(ids -> IntStream.range(0, ids.size())
                        .mapToObj(i -> ids.bytes().getLong(LIST_HEADER_BYTES + i * Long.BYTES)))
                .toList();
    }

    public boolean renamesTable() {
        return operation() == WriteOperation.ALTER_TABLE
                && storedTable().name().isPresent()
                && !storedTable()
                        .name()
                        .map(TableName::withoutCatalog)
                        .equals(table().map(ref -> ref.name().withoutCatalog()));
    }

    /** Returns whether an ALTER TABLE cascades to the partitions. Each method says so in a different field. */
    public boolean cascades() {
        return fields().isTrue(4)
                || fields().struct(method().takesRequest() ? 5 : 4)
                        .mapValue(1, "CASCADE")
                        .filter("true"::equals)
                        .isPresent();
    }

    /** Returns what the write makes stale for anyone who caches the table. */
    public List<Effect> effects() {
        return effects.get();
    }

    private Stream<Effect> readEffects() {
        return switch (operation()) {
            case CREATE_TABLE, DROP_TABLE -> effectsOn(table(), Effect.Kind.EXISTENCE);
            case ALTER_TABLE ->
                renamesTable()
                        ? bothNames().map(name -> Effect.on(name, Effect.Kind.EXISTENCE))
                        : effectsOn(table(), cascades() ? Effect.Kind.TABLE_AND_PARTITIONS : Effect.Kind.TABLE);
            case TRUNCATE, ADD_PARTITIONS, ADD_PARTITION_SPECS, INSERT_EVENT -> effectsOn(table(), Effect.Kind.FILES);
            case ALTER_PARTITIONS, RENAME_PARTITION -> effectsOn(table(), Effect.Kind.PARTITION);
            case DROP_PARTITION, DROP_PARTITIONS -> effectsOn(table(), Effect.Kind.DROP);
            case EXCHANGE ->
                Stream.concat(effectsOn(table(), Effect.Kind.DROP), effectsOn(exchangeTarget(), Effect.Kind.FILES));
            case PREVIEW_TABLE, DROP_DATABASE, ALLOCATE_WRITE_IDS, COMMIT -> Stream.empty();
        };
    }

    private Stream<Effect> effectsOn(Optional<TableRef> table, Effect.Kind kind) {
        List<NamedPartitions.NamedPartition> some =
                partitions().limit(MAX_EFFECTS + 1).toList();
        return table.map(TableRef::name).stream()
                .flatMap(name -> some.isEmpty() || some.size() > MAX_EFFECTS
                        ? Stream.of(Effect.on(name, kind, List.of()))
                        : some.stream().map(partition -> partition.effectOn(name, kind)));
    }

    /** Returns how the write may change the number of each table's partitions. */
    public List<CountChange> countChanges() {
        Stream<CountChange> changes =
                switch (operation()) {
                    case CREATE_TABLE, DROP_TABLE -> change(table(), ANY, ANY);
                    case ALTER_TABLE ->
                        bothNames().filter(name -> renamesTable()).map(name -> new CountChange(name, ANY, ANY));
                    case ADD_PARTITIONS -> change(table(), partitions().count(), 0);
                    case ADD_PARTITION_SPECS -> change(table(), ANY, 0);
                    case RENAME_PARTITION -> change(table(), 1, 1);
                    case DROP_PARTITION -> change(table(), 0, 1);
                    case DROP_PARTITIONS -> change(table(), 0, ANY);
                    case EXCHANGE -> Stream.concat(change(table(), 0, ANY), change(exchangeTarget(), ANY, 0));
                    default -> Stream.empty();
                };
        return changes.toList();
    }

    private static Stream<CountChange> change(Optional<TableRef> table, long added, long dropped) {
        return table.stream().map(ref -> new CountChange(ref.name(), added, dropped));
    }

    /** Returns the most partitions that the metastore may load at once to carry out the write. */
    public Optional<Selection> load() {
        return table().flatMap(ref -> Optional.ofNullable(
                        switch (operation()) {
                            case ALTER_TABLE ->
                                renamesTable()
                                                || cascades()
                                                || !storedTable().keys().isEmpty()
                                        ? Selector.ALL
                                        : null;
                            case EXCHANGE -> Selector.ALL;
                            case TRUNCATE ->
                                Selectors.namesOr(3, Selectors.all()).apply(fields());
                            case DROP_PARTITIONS -> Selectors.dropped(ref, fields().struct(3));
                            default -> null;
                        })
                .map(selector -> Selection.of(ref, selector)));
    }

    /** Returns whether {@link #loadOn} can be more exact than {@link #load} by reading the stored table. */
    public boolean loadDependsOnTable() {
        return operation() == WriteOperation.EXCHANGE
                || (operation() == WriteOperation.ALTER_TABLE && !renamesTable() && !cascades());
    }

    public Optional<Selection> loadOn(MetastoreClient metastore) throws IOException {
        TableRef ref = table().orElseThrow();
        HiveTable stored = new HiveTable(metastore.table(ref));
        if (operation() == WriteOperation.ALTER_TABLE) {
            return new ColumnChange(ref, stored, storedTable()).loadsPartitions(metastore) ? load() : Optional.empty();
        }
        // An exchange gives values by key, and a partial spec needs them in the table's order.
        List<String> values = stored.keys().stream()
                .map(key -> arguments().mapValue(1, key.name()).orElse(""))
                .toList();
        return values.stream().allMatch(String::isEmpty)
                ? load()
                : Optional.of(Selection.of(ref, new Selector.Spec(values)));
    }

    private Stream<NamedPartitions.NamedPartition> partitions() {
        boolean storesPartitions = !writes.stored().isEmpty()
                && !operation().storesTable()
                && operation() != WriteOperation.ADD_PARTITION_SPECS;
        Stream<NamedPartitions.NamedPartition> named = writes.partitions().read(fields());
        if (!storesPartitions) {
            return named;
        }
        Stream<NamedPartitions.NamedPartition> stored =
                arguments().structsAt(writes.stored()).flatMap(NamedPartitions.byValues(1)::read);
        // Stream.concat would decode and buffer a whole list, however few of its partitions are asked for.
        return operation() == WriteOperation.RENAME_PARTITION ? Stream.concat(named, stored) : stored;
    }

    /** Returns the new name of a renamed table, or the table that receives exchanged partitions. */
    Optional<TableName> destination() {
        if (operation() == WriteOperation.EXCHANGE) {
            return exchangeTarget().map(TableRef::name);
        }
        return renamesTable() ? storedTable().name() : Optional.empty();
    }

    /** Returns how many partitions the request names. Those that it selects by an expression or a spec do not count. */
    public long namedPartitionCount() {
        return operation() == WriteOperation.RENAME_PARTITION ? 1 : partitions().count();
    }

    /** Returns the values of the first partitions that the request names. */
    public List<List<String>> firstPartitions(int most) {
        return table().stream()
                .flatMap(ref -> partitions()
                        .limit(most)
                        .map(partition -> partition.effectOn(ref.name(), Effect.Kind.PARTITION)))
                .map(Effect::partition)
                .filter(values -> !values.isEmpty())
                .toList();
    }

    private Stream<TableName> bothNames() {
        return Stream.concat(table().map(TableRef::name).stream(), storedTable().name().stream());
    }

    private Optional<TableRef> exchangeTarget() {
        return new TableFields(TableFields.NONE, 4, 5).read(arguments());
    }
}
