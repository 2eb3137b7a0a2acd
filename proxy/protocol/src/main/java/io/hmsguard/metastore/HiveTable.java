package io.hmsguard.metastore;

import com.google.common.collect.Streams;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/** A view of an encoded {@code Table}. */
public record HiveTable(Struct struct) {
    public static final int STORAGE = 7;
    public static final int PARAMETERS = 9;

    /** This and the next two are fields of a {@code StorageDescriptor}. */
    public static final int COLUMNS = 1;

    public static final int LOCATION = 2;
    public static final int SERDE = 7;

    /** This is a field of a {@code SerDeInfo}. */
    public static final int SERDE_PARAMETERS = 3;

    private static final int CREATE_TIME = 4;
    private static final int KEYS = 8;

    public Optional<TableName> name() {
        return TableFields.TABLE.read(struct).map(TableRef::name);
    }

    /** Returns seconds since 1970. The time tells a table from an earlier one of the same name. */
    public long createTime() {
        return struct.number(CREATE_TIME, TType.I32).orElse(0);
    }

    public HiveTable withoutCreateTime() {
        return new HiveTable(struct.without(CREATE_TIME));
    }

    public boolean isSameAs(HiveTable other) {
        return struct.toValue().equals(other.struct.toValue());
    }

    public Struct storage() {
        return struct.struct(STORAGE);
    }

    public List<Column> columns() {
        return Column.listIn(storage(), COLUMNS);
    }

    List<Value> encodedColumns() {
        return storage().structs(COLUMNS).map(Struct::toValue).toList();
    }

    /** Keeps the bytes of unchanged columns, because the metastore treats a missing and an empty comment as different. */
    public HiveTable withColumns(List<Column> columns) {
        Map<Column, Value> stored = new HashMap<>();
        Streams.forEachPair(columns().stream(), encodedColumns().stream(), stored::put);
        Value encoded = Value.list(
                TType.STRUCT,
                columns.stream()
                        .map(Column::asStored)
                        .map(column -> stored.getOrDefault(column, column.toValue()))
                        .toList());
        return new HiveTable(struct.edit(STORAGE, storage -> storage.with(COLUMNS, encoded)));
    }

    public List<Column> keys() {
        return Column.listIn(struct, KEYS);
    }

    /** Returns the partition keys with their bytes exactly as stored. */
    public Stream<Value> encodedKeys() {
        return struct.structs(KEYS).map(Struct::toValue);
    }

    public String serde() {
        return storage().struct(SERDE).string(2).orElse("");
    }

    public Optional<String> parameter(String key) {
        return struct.mapValue(PARAMETERS, key);
    }

    public Optional<String> serdeParameter(String key) {
        return storage().struct(SERDE).mapValue(SERDE_PARAMETERS, key);
    }

    /** Returns the property as a SerDe sees it, so a table parameter overrides a SerDe parameter. */
    public Optional<String> property(String key) {
        return parameter(key).or(() -> serdeParameter(key));
    }
}
