package io.hmsguard.metastore;

import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.thrift.protocol.TType;

/** Reads of one table whose replies have a size that the caller chose, however large the table is. */
public record BoundedReads(MetastoreClient metastore, TableName table) {

    /** Returns names that match a partial spec, in no particular order. */
    public List<String> names(List<String> spec, int max) throws IOException {
        List<String> names = new ArrayList<>();
        metastore.namesBySpec(table.toRef(), spec, checked(max), ReplyShape.eachText(names::add));
        return names;
    }

    /** Returns a key's distinct values, unordered and escaped as in names. The metastore loads no partition for this. */
    public List<String> escapedValues(Column key, int max) throws IOException {
        Struct request = TableFields.VALUES_REQUEST
                .write(table.toRef())
                .with(3, Value.list(TType.STRUCT, List.of(key.toValue())))
                .with(8, Value.i64(checked(max)));
        return metastore
                .result("get_partition_values", MetastoreClient.asOnlyArgument(request))
                .struct(0)
                .structs(1)
                .flatMap(row -> row.strings(1))
                .toList();
    }

    public long count() throws IOException {
        return metastore.countByFilter(table.toRef(), "");
    }

    /** Returns the named partitions that exist. */
    public List<HivePartition> partitions(List<String> names) throws IOException {
        return metastore
                .result("get_partitions_by_names", table.toRef().asArguments().with(3, Value.strings(names)))
                .structs(0)
                .map(HivePartition::new)
                .toList();
    }

    /**
     * Returns the table without a schema that a guard on the way would inline. A guard leaves a read with a projection
     * alone, and the metastore returns all fields for an empty projection.
     */
    public Optional<HiveTable> tableAsStored() throws IOException {
        Struct request = Struct.EMPTY
                .with(1, Value.string(table.database()))
                .with(2, Value.strings(List.of(table.table())))
                .with(7, Struct.EMPTY.toValue());
        return metastore
                .result("get_table_objects_by_name_req", MetastoreClient.asOnlyArgument(request))
                .struct(0)
                .structs(1)
                .map(HiveTable::new)
                .findFirst();
    }

    /** Some versions take zero, or a number that overflows 16 bits, for no maximum at all. */
    private static int checked(int max) {
        if (max < 1 || max > MetastoreClient.LARGEST_MAX) {
            throw new IllegalArgumentException("a maximum of " + max + " does not bound a listing");
        }
        return max;
    }
}
