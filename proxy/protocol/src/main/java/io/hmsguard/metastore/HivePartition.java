package io.hmsguard.metastore;

import io.hmsguard.wire.Struct;
import java.util.List;
import java.util.Optional;

/** A view of an encoded {@code Partition}. */
public record HivePartition(Struct struct) {
    public static final int STORAGE = 6;
    public static final int PARAMETERS = 7;

    private static final int VALUES = 1;

    public List<String> values() {
        return struct.strings(VALUES).toList();
    }

    public Optional<String> location() {
        return struct.struct(STORAGE).string(HiveTable.LOCATION);
    }

    public List<Column> columns() {
        return Column.listIn(struct.struct(STORAGE), HiveTable.COLUMNS);
    }

    public String serde() {
        return serdeInfo().string(2).orElse("");
    }

    /** Returns the property as a SerDe sees it, so a partition parameter overrides a SerDe parameter. */
    public Optional<String> property(String key) {
        return struct.mapValue(PARAMETERS, key).or(() -> serdeInfo().mapValue(HiveTable.SERDE_PARAMETERS, key));
    }

    private Struct serdeInfo() {
        return struct.struct(STORAGE).struct(HiveTable.SERDE);
    }
}
