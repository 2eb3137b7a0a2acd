package io.hmsguard.dataset;

import com.google.common.base.Splitter;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableFields;
import io.hmsguard.schema.SchemaSource;
import io.hmsguard.warehouse.Location;
import io.hmsguard.warehouse.TableFormat;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;
import org.jspecify.annotations.Nullable;

/** A dataset as the metastore's {@code Table}: made new, compared with a stored one, or written into it. */
record DatasetTable(Dataset dataset) {
    /**
     * This parameter holds the table's name, so that a renamed table or a {@code CREATE TABLE LIKE} copy does not
     * count.
     */
    static final String CREATED_AS = "hms-guard.dataset";

    /** These list the properties declared last time, to tell one that has left the file from one that another tool set. */
    private static final String PROPERTY_NAMES = "hms-guard.dataset.properties";

    private static final String SERDE_PROPERTY_NAMES = "hms-guard.dataset.serde-properties";

    /** Hive falls back on this property for a text table's delimiter. It holds a character, or a character's number. */
    private static final String SERIALIZATION_FORMAT = "serialization.format";

    static final int TABLE_TYPE = 12;
    private static final int OWNER = 3;
    private static final int KEYS = 8;

    private static final int INPUT_FORMAT = 3;
    private static final int OUTPUT_FORMAT = 4;
    private static final int BUCKETS = 6;
    private static final int BUCKET_COLUMNS = 8;
    private static final int SORT_COLUMNS = 9;
    private static final int SERDE_CLASS = 2;

    HiveTable draft(Location location, String owner) {
        StorageFormat storage = dataset.storage();
        Struct serde = Struct.EMPTY
                .with(SERDE_CLASS, Value.string(storage.serde()))
                .withMapEntry(
                        HiveTable.SERDE_PARAMETERS,
                        SERIALIZATION_FORMAT,
                        storage.serdeProperties().getOrDefault(StorageFormat.DELIMITER, "1"));
        for (Map.Entry<String, String> property : storage.serdeProperties().entrySet()) {
            serde = serde.withMapEntry(HiveTable.SERDE_PARAMETERS, property.getKey(), property.getValue());
        }
        Struct descriptor = Struct.EMPTY
                .with(HiveTable.COLUMNS, encode(dataset.columns()))
                .with(
                        HiveTable.LOCATION,
                        Value.string(HadoopFileSystems.path(location).toString()))
                .with(INPUT_FORMAT, Value.string(storage.inputFormat()))
                .with(OUTPUT_FORMAT, Value.string(storage.outputFormat()))
                .with(BUCKETS, Value.i32(-1))
                .with(HiveTable.SERDE, serde.toValue())
                .with(BUCKET_COLUMNS, Value.strings(List.of()))
                .with(SORT_COLUMNS, Value.list(TType.STRUCT, List.of()));
        Struct table = TableFields.TABLE
                .write(dataset.table().toRef())
                .with(OWNER, Value.string(owner))
                .with(HiveTable.STORAGE, descriptor.toValue())
                .with(KEYS, encode(dataset.partitioning().keys()))
                .with(TABLE_TYPE, Value.string("EXTERNAL_TABLE"))
                .withMapEntry(HiveTable.PARAMETERS, "EXTERNAL", "TRUE")
                .withMapEntry(HiveTable.PARAMETERS, CREATED_AS, dataset.table().toString());
        return withProperties(new HiveTable(withNames(table, SERDE_PROPERTY_NAMES, storage.serdeProperties())));
    }

    /** Lists differences in what each partition has its own copy of, which no change to the table would reach. */
    List<String> conflicts(HiveTable table) {
        List<String> conflicts = new ArrayList<>();
        StorageFormat storage = dataset.storage();
        String keys = ColumnList.format(ColumnEvolution.normalised(table.keys()));
        if (!keys.equals(ColumnList.format(dataset.partitioning().keys()))) {
            conflicts.add(keys.isEmpty() ? "it has no partition keys" : "it is partitioned by (" + keys + ")");
        }
        String inputFormat = TableFormat.inputFormatOf(table);
        if (!table.serde().equals(storage.serde()) || !inputFormat.equals(storage.inputFormat())) {
            conflicts.add("it is read with " + table.serde() + " and " + inputFormat);
        } else {
            namesOf(storage.serdeProperties(), table, SERDE_PROPERTY_NAMES)
                    .filter(name -> !Objects.equals(
                            serdeProperty(table, name),
                            storage.serdeProperties().get(name)))
                    .forEach(name -> conflicts.add(
                            name.equals(StorageFormat.DELIMITER)
                                    ? "it has another delimiter"
                                    : "its SerDe property " + name + " differs"));
        }
        return conflicts;
    }

    private static @Nullable String serdeProperty(HiveTable table, String name) {
        Optional<String> stored = table.serdeParameter(name);
        return name.equals(StorageFormat.DELIMITER)
                ? stored.or(() -> table.property(SERIALIZATION_FORMAT))
                        .map(mark -> mark.matches("\\d{1,3}") ? Character.toString(Integer.parseInt(mark)) : mark)
                        .orElse("\1")
                : stored.orElse(null);
    }

    /** Returns the names of the properties that are to be set or removed. */
    List<String> changedProperties(HiveTable table) {
        return namesOf(dataset.properties(), table, PROPERTY_NAMES)
                .filter(name -> !table.parameter(name)
                        .equals(Optional.ofNullable(dataset.properties().get(name))))
                .toList();
    }

    HiveTable withProperties(HiveTable table) {
        Struct changed = table.struct();
        for (String name : changedProperties(table)) {
            String value = dataset.properties().get(name);
            changed = value == null
                    ? changed.withoutMapEntry(HiveTable.PARAMETERS, name)
                    : changed.withMapEntry(HiveTable.PARAMETERS, name, value);
        }
        return new HiveTable(withNames(changed, PROPERTY_NAMES, dataset.properties()));
    }

    /** A column that is declared with no comment keeps the one that it has. */
    HiveTable withColumns(HiveTable table) {
        Map<String, String> comments = ColumnEvolution.normalised(table.columns()).stream()
                .collect(Collectors.toMap(Column::name, Column::comment, (first, second) -> first));
        return table.withColumns(dataset.columns().stream()
                .map(column -> column.comment().isEmpty()
                        ? new Column(column.name(), column.type(), comments.getOrDefault(column.name(), ""))
                        : column)
                .toList());
    }

    /** Sets the URL and removes any literal, which would take precedence over it. */
    static HiveTable withSchemaAt(Location file, HiveTable table) {
        return new HiveTable(table.struct()
                .withMapEntry(
                        HiveTable.PARAMETERS,
                        SchemaSource.URL_KEY,
                        HadoopFileSystems.path(file).toString())
                .withoutMapEntry(HiveTable.PARAMETERS, SchemaSource.LITERAL_KEY)
                .editAt(
                        List.of(HiveTable.STORAGE, HiveTable.SERDE),
                        serde -> serde.withoutMapEntry(HiveTable.SERDE_PARAMETERS, SchemaSource.LITERAL_KEY)
                                .withoutMapEntry(HiveTable.SERDE_PARAMETERS, SchemaSource.URL_KEY)));
    }

    /** Returns the names that are declared now, and those that were declared last time. */
    private static Stream<String> namesOf(Map<String, String> declared, HiveTable table, String listKey) {
        Stream<String> before = Splitter.on(',')
                .omitEmptyStrings()
                .splitToStream(table.parameter(listKey).orElse(""));
        return Stream.concat(declared.keySet().stream(), before).distinct();
    }

    private static Struct withNames(Struct table, String listKey, Map<String, String> declared) {
        return declared.isEmpty()
                ? table.withoutMapEntry(HiveTable.PARAMETERS, listKey)
                : table.withMapEntry(HiveTable.PARAMETERS, listKey, String.join(",", new TreeSet<>(declared.keySet())));
    }

    private static Value encode(List<Column> columns) {
        return Value.list(
                TType.STRUCT,
                columns.stream().map(column -> column.asStored().toValue()).toList());
    }
}
