package io.hmsguard.split;

import com.google.common.primitives.Longs;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import org.apache.thrift.protocol.TType;

/** Splits a read of the notification log, whose events can take megabytes each. An idle poll stays one call. */
public final class SplitEvents {
    public static final String METHOD = "get_next_notification";

    private static final int LAST_EVENT = 1;
    private static final int MAX_EVENTS = 2;

    /** Nothing is known of the events' sizes before the first batch. */
    private static final int FIRST_BATCH = 20;

    /** Sizes differ greatly along the log, so batches grow by steps. */
    private static final int GROWTH = 4;

    private static final int LARGEST_BATCH = 1000;

    private final SplitRead read;
    private final Struct request;
    private long firstId;
    private long lastId;
    private int events;

    public SplitEvents(SplitRead read) {
        this.read = read;
        this.request = read.call().arguments().struct(1);
    }

    public static boolean mayBeLarge(Call call) {
        Struct request = call.arguments().struct(1);
        return request.number(LAST_EVENT, TType.I64).isPresent() && maxOf(request) > FIRST_BATCH;
    }

    private static long maxOf(Struct request) {
        long max = request.number(MAX_EVENTS, TType.I32).orElse(0);
        return max > 0 ? max : Integer.MAX_VALUE;
    }

    public Reply fetch() throws IOException {
        lastId = request.number(LAST_EVENT, TType.I64).orElseThrow();
        try {
            if (fetchBatch(FIRST_BATCH, 0) == FIRST_BATCH) {
                fetchRest();
            }
        } catch (MetastoreError e) {
            return read.replyWith(e);
        }
        return read.replyWithList(ReplyShape.WRAPPED_LIST, events);
    }

    private void fetchRest() throws IOException {

        Long serverMax = Longs.tryParse(read.metastore().setting("metastore.max.event.response", ""));
        long max = Math.min(maxOf(request), serverMax == null ? Long.MAX_VALUE : serverMax);
        long width = read.bytes() / events;
        int asked = FIRST_BATCH;
        for (int got = asked; got == asked && events < max; ) {
            asked = read.rowsPerBatch(width, Math.min(Math.min(LARGEST_BATCH, (long) GROWTH * asked), max - events));
            long before = read.bytes();
            got = fetchBatch(asked, asked * width);
            width = (read.bytes() - before) / Math.max(1, got);
        }
        // Events are purged oldest first, so none has gone from between the batches while the first is there.
        if (lastId - firstId + 1 != events || events < max) {
            Struct first = read.metastore()
                    .result(METHOD, arguments(firstId - 1, 1))
                    .struct(0)
                    .structs(1)
                    .findFirst()
                    .orElse(Struct.EMPTY);
            if (first.number(1, TType.I64).orElse(-1) != firstId) {
                throw new SplitFailure("the oldest events were purged while they were being read");
            }
        }
    }

    private Struct arguments(long after, int max) {
        return MetastoreClient.asOnlyArgument(
                request.with(LAST_EVENT, Value.i64(after)).with(MAX_EVENTS, Value.i32(max)));
    }

    private int fetchBatch(int max, long bytes) throws IOException {
        int before = events;
        boolean plain = read.nextBatch(bytes, 0)
                .call(
                        METHOD,
                        arguments(lastId, max),
                        (reply, body) -> SplitRead.readOnlyField(body, TType.LIST, () -> spoolEvents(body)));
        Unsplittable.unless(plain, "the reply has an unknown field");
        return events - before;
    }

    private void spoolEvents(WireReader body) throws IOException {
        for (int left = body.readListOf(TType.STRUCT); left > 0; left--) {
            body.copy(read.spool(), () -> body.readField(1, TType.I64, () -> lastId = body.readI64()));
            firstId = events++ == 0 ? lastId : firstId;
        }
    }
}
