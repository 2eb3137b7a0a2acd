package io.hmsguard.metastore;

import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.thrift.protocol.TType;

/** Where a partition lies. The location is empty if it has none. */
public record PartitionLocation(List<String> values, String location) {
    private static final int VALUES = 1;

    /**
     * Skips the other fields of the {@code Partition}, which may hold thousands of columns or a whole schema. Returns
     * empty for one without values, which is what a read gets that overlaps the partition's drop.
     */
    static Optional<PartitionLocation> read(WireReader reader) throws IOException {
        List<String> values = new ArrayList<>();
        StringBuilder location = new StringBuilder();
        reader.readStruct((id, type) -> {
            if (id == VALUES && type == TType.LIST) {
                ReplyShape.eachText(value -> values.add(value.isEmpty() ? PartitionNames.NULL_VALUE : value))
                        .read(reader, TType.STRING, reader.readListOf(TType.STRING));
                return true;
            } else if (id == HivePartition.STORAGE && type == TType.STRUCT) {
                reader.readField(
                        HiveTable.LOCATION, TType.STRING, () -> location.append(Value.text(reader.readShortBinary())));
                return true;
            }
            return false;
        });
        return values.isEmpty()
                ? Optional.empty()
                : Optional.of(new PartitionLocation(List.copyOf(values), location.toString()));
    }
}
