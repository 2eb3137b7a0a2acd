package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.metastore.HivePartition;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.metastore.WriteOperation;
import io.hmsguard.wire.Struct;
import java.util.Optional;
import java.util.stream.Stream;

/** Removes inlined schemas from what a client stores, since a stored one would stop the table following its file. */
public final class InlinedSchemaRemover {
    private static final byte[] MARK = InlineMark.KEY.getBytes(UTF_8);

    private InlinedSchemaRemover() {}

    /** Returns the same call if it holds no mark. */
    static WriteCall clean(WriteCall call) {
        if (!call.message().contains(MARK)) {
            return call;
        } else if (call.operation().storesTable()) {
            return call.editStored(InlinedSchemaRemover::cleanTable);
        }
        return call.editStored(
                call.operation() == WriteOperation.ADD_PARTITION_SPECS
                        ? InlinedSchemaRemover::cleanSpec
                        : InlinedSchemaRemover::cleanPartition);
    }

    /** Returns whether the table has both a URL and an unedited literal that the guard inlined. */
    static boolean holdsInlined(HiveTable table) {
        return Stream.of(table.parameter(SchemaSource.LITERAL_KEY), table.serdeParameter(SchemaSource.LITERAL_KEY))
                        .flatMap(Optional::stream)
                        .anyMatch(InlineMark::isIntactIn)
                && SchemaSource.valueOf(table, SchemaSource.URL_KEY).isPresent();
    }

    static HiveTable withoutInlined(HiveTable table) {
        return holdsInlined(table) ? new HiveTable(cleanTable(table.struct())) : table;
    }

    /** Removes the inlined literal, unless the table has no URL and so no other schema. */
    public static Struct cleanTable(Struct table) {
        boolean hasUrl =
                SchemaSource.valueOf(new HiveTable(table), SchemaSource.URL_KEY).isPresent();
        return cleanMap(table, HiveTable.PARAMETERS, hasUrl)
                .edit(HiveTable.STORAGE, storage -> cleanStorage(storage, hasUrl));
    }

    /** A partition needs no URL of its own: it has its table's. */
    private static Struct cleanPartition(Struct partition) {
        return cleanMap(partition, HivePartition.PARAMETERS, true)
                .edit(HivePartition.STORAGE, storage -> cleanStorage(storage, true));
    }

    /** A {@code PartitionSpec} holds partitions that share their storage, or a plain list of them. */
    private static Struct cleanSpec(Struct spec) {
        return spec.edit(
                        4,
                        shared -> shared.edit(1, partition -> cleanMap(partition, 5, true))
                                .edit(2, storage -> cleanStorage(storage, true)))
                .edit(5, plain -> plain.edit(1, InlinedSchemaRemover::cleanPartition));
    }

    private static Struct cleanStorage(Struct storage, boolean hasUrl) {
        return storage.edit(HiveTable.SERDE, serde -> cleanMap(serde, HiveTable.SERDE_PARAMETERS, hasUrl));
    }

    private static Struct cleanMap(Struct owner, int id, boolean hasUrl) {
        return owner.mapValue(id, SchemaSource.LITERAL_KEY)
                .filter(InlineMark::isIn)
                .map(literal -> hasUrl && InlineMark.isIntactIn(literal)
                        ? owner.withoutMapEntry(id, SchemaSource.LITERAL_KEY)
                        : owner.withMapEntry(id, SchemaSource.LITERAL_KEY, InlineMark.removeFrom(literal)))
                .orElse(owner);
    }
}
