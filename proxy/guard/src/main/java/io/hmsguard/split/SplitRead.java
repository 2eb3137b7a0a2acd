package io.hmsguard.split;

import com.google.common.base.Ticker;
import com.google.common.io.ByteSource;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Spool;
import io.hmsguard.wire.SpoolSpace;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

/**
 * One read that is fetched in batches, on its caller's own connection. The rows go to a spool untouched. The client gets
 * nothing until all are there, because a reply's first bytes state its length, and a failure halfway must be a clean error.
 */
public final class SplitRead implements Closeable {
    /** A short reply needs no disk. */
    private static final int SPOOL_BYTES_IN_MEMORY = 1 << 20;

    private final Call call;
    private final Connection connection;
    private final Spool spool;
    private final Ticker ticker;
    private final long batchBytes;
    private int batches;

    /** Each batch should cost about {@code batchBytes}. */
    public SplitRead(Call call, Connection connection, SpoolSpace spools, Ticker ticker, long batchBytes) {
        this.call = call;
        this.connection = connection;
        this.spool = spools.open(SPOOL_BYTES_IN_MEMORY);
        this.ticker = ticker;
        this.batchBytes = batchBytes;
    }

    Call call() {
        return call;
    }

    Spool spool() {
        return spool;
    }

    /** Returns a connection for small questions. */
    MetastoreClient metastore() {
        return metastore(0, 0);
    }

    MetastoreClient metastore(long bytes, long partitions) {
        return new MetastoreClient(connection.metastore(Cost.ofBatch(bytes, partitions)));
    }

    MetastoreClient nextBatch(long bytes, long partitions) {
        batches++;
        return metastore(bytes, partitions);
    }

    long batchBytes() {
        return batchBytes;
    }

    /** Returns how many rows of that cost make a batch. */
    int rowsPerBatch(long bytesPerRow, long most) {
        return (int) Math.max(1, Math.min(most, batchBytes / Math.max(1, bytesPerRow)));
    }

    /** Returns a clock that stands still while a batch waits for its turn. */
    long busyNanos() {
        return ticker.read() - connection.waited().toNanos();
    }

    public int batches() {
        return batches;
    }

    public long bytes() {
        return spool.size();
    }

    ReplyShape.Rows toSpool() {
        return (reader, type, count) -> reader.copy(spool, () -> reader.skipElements(type, count));
    }

    /** Reads a reply that wraps one field in a response. Any other field there could not be put together. */
    static boolean readOnlyField(WireReader body, byte type, WireReader.ValueReader value) throws IOException {
        boolean[] hasOthers = {false};
        body.readField(
                0,
                TType.STRUCT,
                () -> body.readStruct((id, fieldType) -> {
                    boolean wanted = id == 1 && fieldType == type;
                    hasOthers[0] |= !wanted;
                    if (wanted) {
                        value.read();
                    }
                    return wanted;
                }));
        return !hasOthers[0];
    }

    /** Returns the reply whose list holds everything that has been spooled. */
    Reply replyWithList(ReplyShape shape, int rows) {
        return reply(List.of(
                Value.source(Value.join(shape.opening(), Value.listHeader(TType.STRUCT, rows))),
                spool.slice(0, spool.size()),
                Value.source(shape.closing())));
    }

    Reply reply(List<ByteSource> body) {
        return Reply.Streamed.replay(
                call.header().withType(TMessageType.REPLY), Outcome.SUCCESS, ByteSource.concat(body));
    }

    /** An error to a batch of the call's own method is the one that the call itself would get. */
    Reply replyWith(MetastoreError error) {
        return Reply.Streamed.replay(call.header(), error.reply());
    }

    @Override
    public void close() throws IOException {
        spool.close();
    }
}
