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

/** Listings of tables, and single partitions: the calls that keep tables fresh. */
public record CatalogClient(MetastoreClient metastore) {
    /** The field in which each call below declares "no such object" or "already exists". */
    private static final int EXPECTED_ERROR = 2;

    /** Never empty, since {@code default} cannot be dropped. */
    public List<String> databases() throws IOException {
        List<String> databases = strings("get_all_databases", Struct.EMPTY);
        if (databases.isEmpty()) {
            throw new IOException("the metastore lists no database, not even \"default\". It has lost its own"
                    + " database, or hides them all from this user");
        }
        return databases;
    }

    public List<String> tables(String database) throws IOException {
        return strings("get_all_tables", Struct.EMPTY.with(1, Value.string(database)));
    }

    public Optional<HiveTable> table(TableName name) throws IOException {
        try {
            return Optional.of(new HiveTable(metastore.table(name.toRef())));
        } catch (MetastoreError e) {
            rethrowUnlessExpected(e);
            return Optional.empty();
        }
    }

    /** Empty only if the listings agree that there is no such table. */
    public Optional<HiveTable> tableUnlessDropped(TableName name) throws IOException {
        Optional<HiveTable> table = table(name);
        if (table.isEmpty()) {
            confirmAbsence(name);
        }
        return table;
    }

    /** Whether the table is not found, and the listings agree. Fails if they do not. */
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

    /** Those of one database's tables that it gives in one call. Any others are to be asked for one by one. */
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
            // One table that is corrupt or huge fails the call. If the metastore is at fault, the next call says so.
        }
        return found;
    }

    /** Streams each partition's values. */
    public void forEachPartition(TableName table, Consumer<List<String>> action) throws IOException {
        forEachPartitionName(table, MetastoreClient.NO_MAX, name -> action.accept(PartitionNames.values(name)));
    }

    /** Returns how many there were. */
    public long forEachPartitionName(TableName table, int max, Consumer<String> action) throws IOException {
        return metastore.namesBySpec(table.toRef(), List.of(""), max, ReplyShape.eachText(action));
    }

    public boolean listsAnyPartition(TableName table) throws IOException {
        return forEachPartitionName(table, 1, name -> {}) > 0;
    }

    /** A spec is taken for a pattern, so a value with special characters is left open in it. */
    public boolean listsPartition(TableName table, List<String> values) throws IOException {
        List<String> spec = values.stream()
                .map(value -> value.matches("[\\w-]+") ? value : "")
                .toList();
        return new BoundedReads(metastore, table)
                .names(spec, MetastoreClient.LARGEST_MAX).stream()
                        .map(PartitionNames::values)
                        .anyMatch(values::equals);
    }

    /** Empty if the metastore says that there is no such partition. */
    public Optional<PartitionLocation> partition(TableName table, List<String> values) throws IOException {
        List<PartitionLocation> found = new ArrayList<>();
        try {
            metastore.call(
                    "get_partition", table.toRef().asArguments().with(3, Value.strings(values)), (reply, body) -> {
                        body.readField(0, TType.STRUCT, () -> found.add(PartitionLocation.read(body)));
                        return found;
                    });
        } catch (MetastoreError e) {
            rethrowUnlessExpected(e);
        }
        return found.stream().findFirst();
    }

    /** The same, with all its fields. */
    public Optional<HivePartition> wholePartition(TableName table, List<String> values) throws IOException {
        try {
            return Optional.of(new HivePartition(metastore
                    .result("get_partition", table.toRef().asArguments().with(3, Value.strings(values)))
                    .struct(0)));
        } catch (MetastoreError e) {
            rethrowUnlessExpected(e);
            return Optional.empty();
        }
    }

    /** Those of the names that exist. */
    public List<PartitionLocation> partitions(TableName table, List<String> names) throws IOException {
        List<PartitionLocation> found = new ArrayList<>();
        metastore.list(
                "get_partitions_by_names",
                table.toRef().asArguments().with(3, Value.strings(names)),
                ReplyShape.LIST,
                (reader, type, count) -> {
                    for (int i = 0; i < count; i++) {
                        found.add(PartitionLocation.read(reader));
                    }
                });
        return found;
    }

    /** Stored like its table, at that location. Returns false if it exists already. */
    public boolean addPartition(TableName name, HiveTable table, List<String> values, String location)
            throws IOException {
        return succeeds("add_partition", MetastoreClient.asOnlyArgument(partition(name, table, values, location)));
    }

    /** A {@code Partition} that is stored like its table, at that location. */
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

    private boolean succeeds(String method, Struct arguments) throws IOException {
        try {
            metastore.run(method, arguments);
            return true;
        } catch (MetastoreError e) {
            rethrowUnlessExpected(e);
            return false;
        }
    }

    private static void rethrowUnlessExpected(MetastoreError error) throws MetastoreError {
        if (!error.isDeclared()
                || error.reply().body().field(EXPECTED_ERROR, TType.STRUCT).isEmpty()) {
            throw error;
        }
    }

    private List<String> strings(String method, Struct arguments) throws IOException {
        List<String> found = new ArrayList<>();
        metastore.list(method, arguments, ReplyShape.NAMES, ReplyShape.eachText(found::add));
        return found;
    }
}
