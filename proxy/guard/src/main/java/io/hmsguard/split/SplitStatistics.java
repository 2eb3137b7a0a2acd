package io.hmsguard.split;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Reply;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.thrift.protocol.TType;

/** Splits a read of partitions' column statistics by partition. The reply is a map, so its order means nothing. */
public final class SplitStatistics {
    /** The metastore holds several objects for a statistic that takes few bytes in the reply. */
    public static final long BYTES_PER_STATISTIC = 256;

    public static final int COLUMNS = 3;

    private static final int NAMES = 4;
    private static final int LARGEST_BATCH = 1000;

    /** Statistics can hold sketches of many kilobytes, which only a reply shows. */
    private static final int FIRST_BATCH = 10;

    private final SplitRead read;
    private final Set<String> returned = new HashSet<>();

    public SplitStatistics(SplitRead read) {
        this.read = read;
    }

    public static long bytesPerPartition(Call call) {
        return BYTES_PER_STATISTIC
                * call.fields().list(COLUMNS).map(Elements::size).orElse(0);
    }

    public Reply fetch() throws IOException {
        Call call = read.call();
        Struct request = call.fields().without(NAMES);
        Iterator<ByteBuffer> names =
                call.fields().list(NAMES).orElseThrow().binaries().iterator();
        long width = bytesPerPartition(call);
        for (int most = FIRST_BATCH; names.hasNext(); most = LARGEST_BATCH) {
            List<Value> batch = new ArrayList<>();
            while (names.hasNext() && batch.size() < read.rowsPerBatch(width, most)) {
                batch.add(Value.binary(names.next()));
            }
            long before = read.bytes();
            try {
                Struct arguments = MetastoreClient.asOnlyArgument(request.with(NAMES, Value.list(TType.STRING, batch)));
                boolean plain = read.nextBatch(batch.size() * width, 0)
                        .call(
                                call.method().name(),
                                arguments,
                                (reply, body) -> SplitRead.readOnlyField(body, TType.MAP, () -> spoolEntries(body)));
                Unsplittable.unless(plain, "the reply has an unknown field");
            } catch (MetastoreError e) {
                return read.replyWith(e);
            }
            width = Math.max(width, (read.bytes() - before) / batch.size());
        }
        ByteBuffer opening = Value.join(
                Value.fieldHeader(0, TType.STRUCT),
                Value.fieldHeader(1, TType.MAP),
                Value.mapHeader(TType.STRING, TType.LIST, returned.size()));
        return read.reply(List.of(
                Value.source(opening),
                read.spool().slice(0, read.bytes()),
                Value.source(Value.join(Value.stop(), Value.stop()))));
    }

    /** A request may name a partition twice, also in different spellings. */
    private void spoolEntries(WireReader body) throws IOException {
        for (int left = body.readMapOf(TType.STRING, TType.LIST); left > 0; left--) {
            ByteBuffer name = body.readShortBinary();
            if (returned.add(Value.text(name))) {
                read.spool().write(Value.binary(name).bytes());
                body.copy(read.spool(), () -> body.skip(TType.LIST));
            } else {
                body.skip(TType.LIST);
            }
        }
    }
}
