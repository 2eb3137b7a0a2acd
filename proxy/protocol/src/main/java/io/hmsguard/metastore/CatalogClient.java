package io.hmsguard.metastore;

import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.thrift.protocol.TType;

/** The metastore calls that list tables and that read or add single partitions. */
public record CatalogClient(MetastoreClient metastore) {
    /** Each call below declares "no such object" or "already exists" in this field. */
    private static final int EXPECTED_ERROR = 2;

    /** Fails on an empty list, because {@code default} cannot be dropped and so the metastore must be at fault. */
    public List<String> databases() throws IOException {
        List<String> databases = strings("get_all_databases", Struct.EMPTY);
        if (databases.isEmpty()) {
            throw new IOException("the metastore lists no database, not even \"default\". It has lost its own"
                    + " database, or hides them all from this user");
        }
        return databases;
    }

    public List<String> databasesMatching(String pattern) throws IOException {
        return strings("get_databases", Struct.EMPTY.with(1, Value.string(pattern)));
    }

    public List<String> tables(String database) throws IOException {
        return strings("get_all_tables", Struct.EMPTY.with(1, Value.string(database)));
    }

    public Optional<HiveTable> table(TableName name) throws IOException {
        return unlessExpectedError(() -> new HiveTable(metastore.table(name.toRef())));
    }

    /** Returns empty only if the table is not listed either, since a failing metastore also says "no such object". */
    public Optional<HiveTable> tableUnlessDropped(TableName name) throws IOException {
        Optional<HiveTable> table = table(name);
        if (table.isEmpty()) {
            confirmAbsence(name);
        }
        return table;
    }

    /** Returns whether the table is gone. Fails if it is listed but cannot be read. */
    public boolean lacks(TableName name) throws IOException {
        return tableUnlessDropped(name).isEmpty();
    }

    /** Fails if a table that was not found is listed. */
    public void confirmAbsence(TableName name) throws IOException {
        if (name.catalog().equals(TableName.DEFAULT_CATALOG)
                && new TableListing(this).presenceOf(name) == TableListing.Presence.LISTED) {
            throw new IOException("the metastore lists " + name + " but does not find it, as happens when it has lost"
                    + " its database. Try again");
        }
    }

    /** Returns the tables of one database that a single call yields. The caller must ask for missing ones one by one. */
    public Map<TableName, HiveTable> tablesIfOffered(List<TableName> names) {
        Map<TableName, HiveTable> found = new HashMap<>();
        try {
            for (Struct struct : metastore.tables(
                    names.get(0).database(),
                    names.stream().map(TableName::table).toList())) {
                HiveTable table = new HiveTable(struct);
                table.name().ifPresent(name -> found.put(name, table));
            }
        } catch (IOException allOrNone) {
            // One corrupt or huge table fails the whole call. If the metastore is at fault, the next call shows it.
        }
        return found;
    }

    public void forEachPartition(TableName table, Consumer<List<String>> action) throws IOException {
        forEachPartitionName(table, MetastoreClient.NO_MAX, name -> action.accept(PartitionNames.values(name)));
    }

    /** Returns the number of names. */
    public long forEachPartitionName(TableName table, int max, Consumer<String> action) throws IOException {
        return metastore.namesBySpec(table.toRef(), List.of(""), max, ReplyShape.eachText(action));
    }

    public boolean listsAnyPartition(TableName table) throws IOException {
        return forEachPartitionName(table, 1, name -> {}) > 0;
    }

    /** Leaves values with special characters blank in the spec, because the metastore reads a spec as a pattern. */
    public boolean listsPartition(TableName table, List<String> values) throws IOException {
        List<String> spec = values.stream()
                .map(value -> value.matches("[\\w-]+") ? value : "")
                .toList();
        return new BoundedReads(metastore, table)
                .names(spec, MetastoreClient.LARGEST_MAX).stream()
                        .map(PartitionNames::values)
                        .anyMatch(values::equals);
    }

    /** Returns empty if the metastore says that there is no such partition. */
    public Optional<PartitionLocation> partition(TableName table, List<String> values) throws IOException {
        if (values.isEmpty()) {
            return Optional.empty(); // The state may hold such a partition, and asking for it is an error.
        }
        List<PartitionLocation> found = new ArrayList<>();
        unlessExpectedError(() -> metastore.call("get_partition", withStrings(table, values), (reply, body) -> {
            body.readField(0, TType.STRUCT, () -> PartitionLocation.read(body).ifPresent(found::add));
            return found;
        }));
        return found.stream().findFirst();
    }

    /** Returns the partition with all its fields, or empty if there is no such partition. */
    public Optional<HivePartition> wholePartition(TableName table, List<String> values) throws IOException {
        return unlessExpectedError(() -> metastore.result("get_partition", withStrings(table, values)))
                .map(result -> new HivePartition(result.struct(0)));
    }

    /** Returns the locations of the named partitions that exist. */
    public List<PartitionLocation> partitions(TableName table, List<String> names) throws IOException {
        List<PartitionLocation> found = new ArrayList<>();
        metastore.list("get_partitions_by_names", withStrings(table, names), ReplyShape.LIST, (reader, type, count) -> {
            for (int i = 0; i < count; i++) {
                PartitionLocation.read(reader).ifPresent(found::add);
            }
        });
        return found;
    }

    /** Adds a partition with its table's storage format. Returns false if the partition exists already. */
    public boolean addPartition(TableName name, HiveTable table, List<String> values, String location)
            throws IOException {
        Struct arguments = MetastoreClient.asOnlyArgument(partition(name, table, values, location));
        return unlessExpectedError(() -> {
                    metastore.run("add_partition", arguments);
                    return true;
                })
                .isPresent();
    }

    /** Returns a {@code Partition} at that location, with its table's storage format. */
    public static Struct partition(TableName name, HiveTable table, List<String> values, String location) {
        return Struct.EMPTY
                .with(1, Value.strings(values))
                .with(2, Value.string(name.database()))
                .with(3, Value.string(name.table()))
                .with(
                        6,
                        table.storage()
                                .with(HiveTable.LOCATION, Value.string(location))
                                .toValue());
    }

    private static Struct withStrings(TableName table, List<String> third) {
        return table.toRef().asArguments().with(3, Value.strings(third));
    }

    private interface CatalogRequest<T> {
        T send() throws IOException;
    }

    private static <T> Optional<T> unlessExpectedError(CatalogRequest<T> request) throws IOException {
        try {
            return Optional.of(request.send());
        } catch (MetastoreError e) {
            if (e.isDeclared()
                    && e.reply().body().field(EXPECTED_ERROR, TType.STRUCT).isPresent()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private List<String> strings(String method, Struct arguments) throws IOException {
        List<String> found = new ArrayList<>();
        metastore.list(method, arguments, ReplyShape.NAMES, ReplyShape.eachText(found::add));
        return found;
    }
}
