package io.hmsguard.dataset;

import io.hmsguard.metastore.BoundedReads;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.ColumnChange;
import io.hmsguard.metastore.HivePartition;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableFields;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.InlinedSchemaRemover;
import io.hmsguard.warehouse.Location;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.thrift.protocol.TType;

/**
 * The metastore calls on a dataset's table, by methods that Hive 2.3 to 4 all have. None loads more than a batch of
 * partitions, and none lets the metastore delete a file.
 */
record DatasetTableClient(MetastoreClient metastore, TableName name) {
    /** A batch is one transaction in the metastore's database, and Derby overflows its stack on 1,000. */
    static final int BATCH = 100;

    private static final Value TRUE = new Value(TType.BOOL, ByteBuffer.wrap(new byte[] {1}));
    private static final Value FALSE = new Value(TType.BOOL, ByteBuffer.wrap(new byte[] {0}));
    private static final Value DELETE_DATA = FALSE;
    private static final Value NEED_RESULT = FALSE;
    private static final Value OWNER_IS_A_USER = Value.i32(1);
    private static final Struct KEEP_STATISTICS = Struct.EMPTY.withMapEntry(1, "DO_NOT_UPDATE_STATS", "true");

    private static final int DATABASE_CATALOG = 8;
    private static final int PARTITION_CATALOG = 9;

    CatalogClient catalog() {
        return new CatalogClient(metastore);
    }

    /** Returns the table as it is stored, even if it is read through a guard that inlines. */
    Optional<HiveTable> find() throws IOException {
        return catalog().table(name).map(table -> new HiveTable(InlinedSchemaRemover.cleanTable(table.struct())));
    }

    HiveTable read() throws IOException {
        return find().orElseThrow(() -> new IOException("someone has just dropped " + name));
    }

    boolean hasDatabase() throws IOException {
        try {
            metastore.run(
                    "get_database",
                    Struct.EMPTY.with(1, Value.string(name.toRef().database())));
            return true;
        } catch (MetastoreError e) {
            boolean noSuchObject =
                    e.isDeclared() && e.reply().body().field(1, TType.STRUCT).isPresent();
            if (noSuchObject) {
                return false;
            }
            throw e;
        }
    }

    void createDatabase(String owner) throws IOException {
        Struct database = Struct.EMPTY
                .with(1, Value.string(name.database()))
                .with(6, Value.string(owner))
                .with(7, OWNER_IS_A_USER);
        try {
            metastore.run("create_database", MetastoreClient.asOnlyArgument(inCatalog(database, DATABASE_CATALOG)));
        } catch (MetastoreError e) {
            if (!hasDatabase()) { // Datasets of one database are often applied side by side.
                throw e;
            }
        }
    }

    void create(HiveTable table) throws IOException {
        metastore.run("create_table", MetastoreClient.asOnlyArgument(table.struct()));
    }

    /** Changes the table as it is now, without a cascade, which would load every partition. */
    void alter(UnaryOperator<HiveTable> change) throws IOException {
        metastore.alterTable(name.toRef(), change.apply(read()).struct(), KEEP_STATISTICS);
    }

    /** Skips the metastore's own type check, because the columns have been checked already. */
    void alterColumns(UnaryOperator<HiveTable> change) throws IOException {
        metastore.skipColumnTypeCheck();
        alter(change);
    }

    Optional<String> objectionToColumns(HiveTable stored, HiveTable altered) throws IOException {
        return new ColumnChange(name.toRef(), stored, altered).objection(metastore);
    }

    void drop() throws IOException {
        metastore.run("drop_table", name.toRef().asArguments().with(3, DELETE_DATA));
    }

    long countPartitions() throws IOException {
        return metastore.countByFilter(name.toRef(), "");
    }

    /** Streams each partition's values, from its name alone. */
    void forEachPartition(Consumer<List<String>> action) throws IOException {
        try {
            catalog().forEachPartition(name, action);
        } catch (MetastoreError e) {
            throw new IOException("cannot list the partition names of " + name + ": " + e.getMessage(), e);
        }
    }

    /** Asks for a single partition, because no guard refuses that call. */
    Optional<Location> locationOf(List<String> values) throws IOException {
        return catalog().partition(name, values).flatMap(found -> Location.parse(found.location()));
    }

    /** Sets the columns of at most one batch of partitions, and leaves their statistics alone. */
    void setColumns(List<HivePartition> batch, HiveTable table) throws IOException {
        Value columns = table.storage().field(HiveTable.COLUMNS, TType.LIST).orElseThrow();
        List<Value> partitions = batch.stream()
                .map(partition -> partition
                        .struct()
                        .edit(HivePartition.STORAGE, storage -> storage.with(HiveTable.COLUMNS, columns))
                        .toValue())
                .toList();
        if (!partitions.isEmpty()) {
            metastore.run(
                    "alter_partitions_with_environment_context",
                    name.toRef()
                            .asArguments()
                            .with(3, Value.list(TType.STRUCT, partitions))
                            .with(4, KEEP_STATISTICS.toValue()));
        }
    }

    /** Skips any partition that exists by now. */
    void addPartitions(HiveTable table, List<MissingPartitionFinder.UnregisteredFolder> batch) throws IOException {
        String root = table.storage().string(HiveTable.LOCATION).orElse("").replaceFirst("/*$", "/");
        List<Value> partitions = batch.stream()
                .map(found -> CatalogClient.partition(name, table, found.values(), root + found.folder()))
                .map(partition -> inCatalog(partition, PARTITION_CATALOG).toValue())
                .toList();
        Struct request = TableFields.ADD_REQUEST
                .write(name.toRef())
                .with(3, Value.list(TType.STRUCT, partitions))
                .with(4, TRUE)
                .with(5, NEED_RESULT);
        metastore.run("add_partitions_req", MetastoreClient.asOnlyArgument(request));
    }

    /** Returns at most one batch of names. */
    List<String> somePartitionNames() throws IOException {
        return new BoundedReads(metastore, name).names(List.of(""), BATCH);
    }

    /** Skips any partition that is gone by now. */
    void dropPartitions(List<String> names) throws IOException {
        Struct request = TableFields.DROP_REQUEST
                .write(name.toRef())
                .with(3, Struct.EMPTY.with(1, Value.strings(names)).toValue())
                .with(4, DELETE_DATA)
                .with(5, TRUE)
                .with(8, NEED_RESULT);
        metastore.run("drop_partitions_req", MetastoreClient.asOnlyArgument(request));
    }

    private Struct inCatalog(Struct struct, int field) {
        return name.toRef()
                .catalog()
                .map(catalog -> struct.with(field, Value.string(catalog)))
                .orElse(struct);
    }
}
