package io.hmsguard.split;

import io.hmsguard.metastore.HivePartition;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.thrift.protocol.TType;

/**
 * Groups whole partitions into {@code PartitionSpec}s as the metastore does.
 *
 * @param blank a spec of the table from the metastore, with no root path and no partitions
 */
record SpecGrouper(BatchRequest request, Struct blank, String tableLocation) implements GroupedRows.SpecFetcher {
    private static final int ROOT_PATH = 3;
    private static final int SKEWED_INFO = 11;

    static SpecGrouper like(Struct spec, BatchRequest request, String tableLocation) {
        return new SpecGrouper(
                request,
                spec.without(ROOT_PATH).without(GroupedRows.SHARED).without(GroupedRows.ELSEWHERE),
                tableLocation);
    }

    @Override
    public List<Struct> fetch(MetastoreClient metastore, Value names) throws IOException {
        Struct reply = metastore.result(request.method(), request.arguments().apply(names));
        Map<Value, List<Value>> byStorage = new LinkedHashMap<>();
        List<Value> elsewhere = new ArrayList<>();
        for (Struct partition :
                request.reply().cut(reply).orElseThrow().list().structs().toList()) {
            Struct storage = partition.struct(HivePartition.STORAGE);
            String location = storage.string(HiveTable.LOCATION)
                    .orElseThrow(() -> new Unsplittable("a partition has no location"));
            Unsplittable.unless(
                    storage.struct(SKEWED_INFO).strings(1).findAny().isEmpty(), "versions differ on skewed partitions");
            if (location.startsWith(tableLocation)) {
                Value shared = storage.withInOrder(HiveTable.LOCATION, Value.string(tableLocation))
                        .toValue();
                byStorage.computeIfAbsent(shared, first -> new ArrayList<>()).add(withoutStorage(partition, location));
            } else {
                elsewhere.add(partition.toValue());
            }
        }
        List<Struct> specs = new ArrayList<>();
        byStorage.forEach((storage, rows) -> specs.add(blank.withInOrder(ROOT_PATH, Value.string(tableLocation))
                .withInOrder(GroupedRows.SHARED, listOf(rows).with(2, storage).toValue())));
        if (!elsewhere.isEmpty()) {
            specs.add(blank.withInOrder(GroupedRows.ELSEWHERE, listOf(elsewhere).toValue()));
        }
        return specs;
    }

    private static Struct listOf(List<Value> rows) {
        return Struct.EMPTY.with(1, Value.list(TType.STRUCT, rows));
    }

    /** Returns a {@code PartitionWithoutSD}. */
    private Value withoutStorage(Struct partition, String location) {
        Struct row = Struct.EMPTY
                .with(1, partition.field(1, TType.LIST).orElseThrow())
                .with(2, partition.field(4, TType.I32).orElseThrow())
                .with(3, partition.field(5, TType.I32).orElseThrow())
                .with(4, Value.string(location.substring(tableLocation.length())));
        return partition
                .field(HivePartition.PARAMETERS, TType.MAP)
                .map(parameters -> row.with(5, parameters))
                .orElse(row)
                .toValue();
    }
}
