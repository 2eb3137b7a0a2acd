package io.hmsguard.split;

import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Learns the order of a reply's specs, which is that of a hash table in the metastore, by asking for one partition of each. */
record SpecOrder(SplitRead read, List<String> keys, Struct request) {
    /** Takes and returns the values of one partition for each spec. */
    List<List<String>> of(List<List<String>> partitions) throws IOException {
        Value names = Value.strings(partitions.stream()
                .map(values -> PartitionNames.of(keys, values))
                .toList());
        List<List<String>> inOrder;
        try {
            inOrder = Projections.specs(read.metastore(), request, names).stream()
                    .map(spec -> spec.struct(GroupedRows.SHARED)
                            .structs(1)
                            .findFirst()
                            .orElse(Struct.EMPTY))
                    .map(row -> row.strings(1).toList())
                    .toList();
        } catch (MetastoreError e) {
            if (!e.isUnknownMethod()) {
                throw e;
            }
            inOrder = List.of();
        }
        Unsplittable.unless(Set.copyOf(inOrder).equals(Set.copyOf(partitions)), "the order of its specs is not known");
        return inOrder;
    }
}
