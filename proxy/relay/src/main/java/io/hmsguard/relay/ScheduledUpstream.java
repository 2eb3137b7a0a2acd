package io.hmsguard.relay;

import com.google.common.base.Stopwatch;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Transport;
import io.hmsguard.scheduler.CallTerms;
import io.hmsguard.scheduler.Demand;
import io.hmsguard.scheduler.Ticket;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.wire.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One client's calls to the metastore, each of which first gets a seat and keeps it until its reply has been read. */
final class ScheduledUpstream {
    private final UpstreamConnection upstream;
    private final UpstreamScheduler scheduler;
    private final ProbeReplies probes;
    private final Supplier<Caller> caller;
    private final BooleanSupplier clientHasLeft;
    private CallTerms terms = CallTerms.NEVER_WAIT;
    private Connection.@Nullable QueueListener queueListener;
    private @Nullable Ticket seat;
    private long bytesBefore;
    private long lastReplyBytes;
    private long waitedNanos;

    ScheduledUpstream(
            UpstreamConnection upstream,
            UpstreamScheduler scheduler,
            ProbeReplies probes,
            Supplier<Caller> caller,
            BooleanSupplier clientHasLeft) {
        this.upstream = upstream;
        this.scheduler = scheduler;
        this.probes = probes;
        this.caller = caller;
        this.clientHasLeft = clientHasLeft;
    }

    void setTerms(CallTerms forThisCall) {
        terms = forThisCall;
    }

    void setQueueListener(Connection.@Nullable QueueListener listener) {
        queueListener = listener;
    }

    /** Returns as soon as the reply has begun. The caller must {@link #release} the seat if it never reads the rest. */
    Reply.Streamed forward(Call call) throws IOException {
        MetastoreSocket socket = awaitSeat(call.method(), call.cost(), false, queueListener);
        Reply.Streamed reply;
        try {
            upstream.send(call::writeTo);
            reply = upstream.receive(call.header());
        } catch (IOException | RuntimeException | Error e) {
            release();
            throw e;
        }
        return new Reply.Streamed(
                reply.header(),
                reply.outcome(),
                (client, copier) -> holdingSeat(socket, () -> {
                    reply.source().send(client, copier);
                    return reply;
                }));
    }

    /** Calls with a time-out are probes. Their time counts from when they have a seat. */
    Transport transport(Cost cost) {
        return new Transport() {
            @Override
            public <T> T call(Message request, ReplyReader<T> reader) throws IOException {
                MetastoreSocket socket =
                        awaitSeat(HiveMethods.named(request.header().method()), cost, false, null);
                return holdingSeat(socket, () -> upstream.call(request, reader));
            }

            @Override
            public <T> T call(Message request, Duration timeout, ReplyReader<T> reader) throws IOException {
                MetastoreSocket socket =
                        awaitSeat(HiveMethods.named(request.header().method()), cost, true, null);
                return holdingSeat(socket, () -> probe(socket, request, timeout, reader));
            }
        };
    }

    private <T> T probe(MetastoreSocket socket, Message request, Duration timeout, Transport.ReplyReader<T> reader)
            throws IOException {
        Stopwatch taken = probes.startTiming();
        upstream.send(sink -> sink.write(request.bytes()));
        Ticket ticket = Objects.requireNonNull(seat);
        try {
            if (!probes.awaitStart(socket, taken, timeout, ticket)) {
                seat = null;
                upstream.abandon();
                throw socket.timedOut();
            }
        } catch (IOException e) {
            upstream.close();
            throw e;
        }
        socket.link().limitTime(timeout);
        try {
            return upstream.readReply(request.header(), reader);
        } finally {
            socket.link().clearTimeLimit();
        }
    }

    private MetastoreSocket awaitSeat(
            HiveMethod method, Cost cost, boolean probe, Connection.@Nullable QueueListener listener)
            throws IOException {
        MetastoreSocket socket = upstream.open();
        Ticket ticket = scheduler.submit(new Demand(socket.address(), caller.get(), terms, method, cost, probe));
        Connection.QueueListener told = ticket.isWaiting() ? listener : null;
        try {
            if (told != null) {
                told.queued();
            }
            waitedNanos += ticket.await(clientHasLeft);
        } finally {
            if (told != null) {
                told.leavesQueue();
            }
        }
        seat = ticket;
        bytesBefore = socket.bytesRead();
        return socket;
    }

    private interface Exchange<T> {
        T run() throws IOException;
    }

    private <T> T holdingSeat(MetastoreSocket socket, Exchange<T> exchange) throws IOException {
        try {
            T result = exchange.run();
            lastReplyBytes = socket.bytesRead() - bytesBefore;
            Objects.requireNonNull(seat).finish(lastReplyBytes);
            return result;
        } finally {
            release();
        }
    }

    void release() {
        if (seat != null) {
            seat.close();
            seat = null;
        }
    }

    boolean holdsSeat() {
        return seat != null;
    }

    boolean hasRoomFor(Cost cost) throws IOException {
        return scheduler.hasRoomFor(upstream.open().address(), cost);
    }

    long lastReplyBytes() {
        return lastReplyBytes;
    }

    long waitedNanos() {
        return waitedNanos;
    }
}
