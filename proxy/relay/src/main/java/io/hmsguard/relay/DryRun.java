package io.hmsguard.relay;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Transport;
import io.hmsguard.wire.BufferPool;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.thrift.protocol.TMessageType;

/** A connection with no client and no metastore, on which a feature can rehearse. Every call returns the same result. */
public final class DryRun implements Connection, Transport {
    private static final int MAX_NESTING = 8;

    private final BufferPool buffers = new BufferPool();
    private final SessionState state =
            new SessionState(new Caller(Caller.NO_USER, InetAddress.getLoopbackAddress()), false);
    private final Value result;

    public DryRun(Value result) {
        this.result = result;
    }

    /** Sets a user as clients do, then passes the request through the feature. Replies are dropped. */
    public Outcome pass(Message request, CallFilter.Factory feature) throws IOException {
        exchange(MetastoreClient.setUserRequest("dry-run"), List.of(state));
        return exchange(request, feature.open(this));
    }

    private Outcome exchange(Message request, List<CallFilter> chain) throws IOException {
        return new Exchange(request, chain.iterator(), this, Sink.DISCARD, new Semaphore(0)).run();
    }

    @Override
    public <T> T call(Message request, ReplyReader<T> reader) throws IOException {
        ByteBuffer reply = Message.of(request.header().withType(TMessageType.REPLY), Struct.EMPTY.with(0, result))
                .bytes();
        byte[] bytes = new byte[reply.remaining()];
        reply.get(bytes);
        try (WireReader body = new WireReader(
                Channels.newChannel(new ByteArrayInputStream(bytes)), buffers, Long.MAX_VALUE, MAX_NESTING)) {
            return reader.read(body.readReplyHeader(), body);
        }
    }

    @Override
    public <T> T call(Message request, Duration timeout, ReplyReader<T> reader) throws IOException {
        return call(request, reader);
    }

    @Override
    public long id() {
        return 0;
    }

    @Override
    public Caller caller() {
        return state.caller();
    }

    @Override
    public String viewpoint() {
        return state.viewpoint();
    }

    @Override
    public Transport metastore() {
        return this;
    }

    @Override
    public boolean clientHasLeft() {
        return false;
    }
}
