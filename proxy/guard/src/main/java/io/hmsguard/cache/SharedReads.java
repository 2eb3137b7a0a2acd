package io.hmsguard.cache;

import com.codahale.metrics.Meter;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Spool;
import io.hmsguard.wire.SpoolSpace;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends identical reads of one identity once, if they wait together. A read joins only one that has not been sent yet,
 * so its reply is never older than the read itself.
 *
 * <p>A paced listing takes minutes, and never waits as a whole. So those that arrive while an identical one runs wait
 * for it to end, and then go as one.
 */
final class SharedReads {
    private static final int SPOOL_BYTES_IN_MEMORY = 1 << 20;

    private final UpstreamScheduler scheduler;
    private final SpoolSpace spools;
    private final Meter shared;

    /** The groups whose read has not been sent. They change under the lock, but are looked up without it. */
    private final Map<ReadKey, ReadGroup> gathering = new ConcurrentHashMap<>();

    private final Map<ReadKey, ReadGroup> runningPaced = new HashMap<>();

    SharedReads(UpstreamScheduler scheduler, SpoolSpace spools, Metrics metrics) {
        this.scheduler = scheduler;
        this.spools = spools;
        this.shared = metrics.counter(CacheMetrics.READS_SHARED);
    }

    CallFilter.ForEveryCall filterFor(Connection connection) {
        return (call, next) -> {
            boolean isShareable =
                    !call.method().isWrite() && !call.method().neverWaits() && call.size() <= ReadKey.MAX_REQUEST_BYTES;
            return isShareable ? read(call, connection, next) : next.send(call);
        };
    }

    private Reply read(Call call, Connection connection, CallFilter.Next next) throws IOException {
        ReadKey key = ReadKey.of(call, connection);
        boolean paced =
                call.partitionLoad().filter(load -> load.pace().isPresent()).isPresent();
        while (true) {
            ReadGroup own = new ReadGroup(key);
            ReadGroup group = paced || !gathering.isEmpty() ? joinOr(own, paced) : own;
            if (group == own) {
                return lead(own, paced, call, connection, next);
            }
            next.closeAfterReply(group::leave);
            scheduler.pause(connection.caller(), group.ended, connection::clientHasLeft);
            if (group.reply != null) {
                shared.mark();
                return group.reply.apply(call.header());
            } else if (group.tooLarge || !paced) {
                return next.send(call);
            }
        }
    }

    private synchronized ReadGroup joinOr(ReadGroup own, boolean gatherAtOnce) {
        ReadGroup open = gathering.get(own.key);
        if (open != null) {
            open.members.incrementAndGet();
            return open;
        } else if (gatherAtOnce) {
            own.ahead = runningPaced.putIfAbsent(own.key, own);
            if (own.ahead != null) {
                gathering.put(own.key, own);
            }
        }
        return own;
    }

    private Reply lead(ReadGroup group, boolean paced, Call call, Connection connection, CallFilter.Next next)
            throws IOException {
        next.closeAfterReply(group::leave);
        try {
            if (group.ahead != null) {
                scheduler.pause(connection.caller(), group.ahead.ended, connection::clientHasLeft);
                group.ahead = null;
                startPaced(group);
            }
            connection.setQueueListener(paced ? null : group);
            Reply reply = next.send(call);
            connection.setQueueListener(null);
            return group.members.get() > 1 ? share(reply, group, call, next) : reply;
        } finally {
            if (paced) {
                endPaced(group);
            }
            group.ended.countDown();
        }
    }

    private synchronized void startPaced(ReadGroup group) {
        gathering.remove(group.key, group);
        runningPaced.put(group.key, group);
    }

    private synchronized void endPaced(ReadGroup group) {
        gathering.remove(group.key, group);
        runningPaced.remove(group.key, group);
    }

    /** If the leader is refused, its connection fails or its client leaves, the others go on without it. */
    private Reply share(Reply reply, ReadGroup group, Call call, CallFilter.Next next) throws IOException {
        if (reply instanceof Reply.Streamed streamed) {
            Spool body = spools.open(SPOOL_BYTES_IN_MEMORY);
            group.body = body;
            try {
                streamed.rewrite(streamed.header(), (in, out) -> in.copy(out, in::skipStruct))
                        .writeTo(body);
            } catch (SpoolSpace.SpoolException noRoom) {
                group.tooLarge = true;
                body.close();
                return next.send(call);
            }
            group.reply = header -> Reply.Streamed.replay(
                    header.withType(streamed.header().type()), streamed.outcome(), body.slice(0, body.size()));
            return group.reply.apply(call.header());
        }
        return reply;
    }

    /** The calls that share one read. The first leads, and the latch publishes what it got. */
    private final class ReadGroup implements Connection.QueueListener {
        final ReadKey key;
        final CountDownLatch ended = new CountDownLatch(1);
        final AtomicInteger members = new AtomicInteger(1);

        @Nullable
        ReadGroup ahead;

        @Nullable
        Function<Header, Reply> reply;

        @Nullable
        Spool body;

        boolean tooLarge;

        ReadGroup(ReadKey key) {
            this.key = key;
        }

        @Override
        public void queued() {
            gathering.putIfAbsent(key, this);
        }

        @Override
        public void leavesQueue() {
            synchronized (SharedReads.this) {
                gathering.remove(key, this);
            }
        }

        void leave() throws IOException {
            if (members.decrementAndGet() == 0 && body != null) {
                body.close();
            }
        }
    }
}
