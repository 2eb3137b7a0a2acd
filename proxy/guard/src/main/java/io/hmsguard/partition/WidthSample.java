package io.hmsguard.partition;

import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.Selector;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import org.apache.thrift.protocol.TType;

/** Measures how many bytes a table's partitions take, by reading a few from all over it. */
final class WidthSample {
    private static final int PARTITIONS = 16;

    private WidthSample() {}

    static OptionalLong take(MetastoreClient metastore, Selection selection) throws IOException {
        List<Value> names = new ArrayList<>();
        if (selection.selector() instanceof Selector.Names byName) {
            Iterator<ByteBuffer> all = byName.names().binaries().iterator();
            for (int i = 0; all.hasNext(); i++) {
                pick(all.next(), i, byName.names().size(), names);
            }
        } else {
            metastore.namesBySpec(
                    selection.table(), List.of(""), MetastoreClient.LARGEST_MAX, (reader, type, count) -> {
                        for (int i = 0; i < count; i++) {
                            pick(reader.readShortBinary(), i, count, names);
                        }
                    });
        }
        if (names.isEmpty()) {
            return OptionalLong.empty();
        }
        long[] bytes = {0};
        long rows = metastore.list(
                "get_partitions_by_names",
                selection.table().asArguments().with(3, Value.list(TType.STRING, names)),
                ReplyShape.LIST,
                (reader, type, count) ->
                        reader.copy(row -> bytes[0] += row.remaining(), () -> reader.skipElements(type, count)));
        return rows == 0 ? OptionalLong.empty() : OptionalLong.of(bytes[0] / rows);
    }

    /** Counts from the end, since the newest partitions are often the widest. */
    private static void pick(ByteBuffer name, int index, int count, List<Value> picked) {
        if ((count - 1 - index) % (count / PARTITIONS + 1) == 0) {
            picked.add(Value.binary(name));
        }
    }
}
