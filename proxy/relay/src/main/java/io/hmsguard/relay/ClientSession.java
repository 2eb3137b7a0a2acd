package io.hmsguard.relay;

import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import io.hmsguard.config.Caller;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Transport;
import io.hmsguard.relay.RelayEvents.Closure;
import io.hmsguard.security.DelegationTokens;
import io.hmsguard.security.Identity;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.WireException;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;
import org.jspecify.annotations.Nullable;

/** One client connection, served by one thread, one call after another, as the metastore itself would. */
final class ClientSession implements Connection {
    interface SessionFactory {
        ClientSession open(long id, TimedSocket link, ClientSocket client, ClientAcceptor.AdmittedClient admitted);
    }

    private static final Header UNREAD = new Header("", TMessageType.CALL, 0);

    private final long id;
    private final RelaySettings.Limits limits;
    private final UpstreamConnector connector;
    private final UnaryOperator<Caller> grouping;
    private final RelayEvents events;
    private final Ticker ticker;
    private final TimedSocket link;
    private final ClientSocket client;
    private final Pipe pipe;
    private final SessionState state;
    private final UpstreamConnection upstream;
    private final List<CallFilter> filters = new ArrayList<>();
    private volatile Header call = UNREAD;
    private volatile boolean inFilteredWrite;

    ClientSession(
            long id,
            TimedSocket link,
            ClientSocket client,
            ClientAcceptor.AdmittedClient admitted,
            RelaySettings.Limits limits,
            UpstreamConnector connector,
            @Nullable DelegationTokens tokens,
            UnaryOperator<Caller> grouping,
            RelayEvents events,
            Ticker ticker) {
        InetAddress address = admitted.address();
        this.id = id;
        this.limits = limits;
        this.connector = connector;
        this.grouping = grouping;
        this.events = events;
        this.ticker = ticker;
        this.link = link;
        this.client = client;
        this.pipe = admitted.pipe();
        Identity identity = admitted.identity();
        Caller caller =
                identity == null ? new Caller(Caller.NO_USER, address) : Caller.authenticated(identity.user(), address);
        this.state = new SessionState(caller, connector.authenticates());
        if (identity == null && connector.authenticates()) {
            throw new IllegalStateException("a call would run with the guard's own rights");
        }
        this.upstream = new UpstreamConnection(() -> connector.dial(caller.user()), state::setUpCalls, pipe);
        filters.add(state);
        if (identity != null && tokens != null) {
            filters.add(new TokenCalls(tokens, identity, address));
        }
    }

    void serve(ClientConnections.TrackedConnection tracked, List<CallFilter.Factory> features) {
        try (upstream;
                WireReader calls =
                        new WireReader(pipe, connector.buffers(), limits.maxRequestBytes(), limits.maxNesting())) {
            features.forEach(feature -> filters.addAll(feature.open(this)));
            while (awaitCall(calls) && tracked.beginCall()) {
                serveCall(calls);
                if (!tracked.endCall()) {
                    client.hangUp();
                    return;
                }
            }
        } catch (WireException e) {
            reject(e);
        } catch (ConnectionException e) {
            // The client sees what it would see directly: a lost connection, with the outcome unknown.
            events.lostMetastore(state.caller(), e);
            if (e.kind() == ConnectionException.FailureKind.DENIED) {
                // This call was never sent and a retry cannot help, so the client is told why.
                client.sendAndHangUp(
                        pipe,
                        Reply.Refused.encode(call, 0, "hms-guard: " + e.getMessage())
                                .bytes());
            }
        } catch (SocketTimeoutException e) {
            String timeout = Values.format(limits.stallTimeout());
            events.closed(state.caller(), Closure.STALLED, "it stalled for " + timeout + " (limits.stall-timeout)");
        } catch (IOException e) {
            // The client has disconnected, which is not an error.
        }
    }

    private boolean awaitCall(WireReader calls) throws IOException {
        call = UNREAD;
        link.setTimeout(limits.idleTimeout(), limits.stallTimeout());
        try {
            return calls.awaitMessage();
        } catch (SocketTimeoutException e) {
            events.closedIdle();
            return false;
        } finally {
            link.setTimeout(limits.stallTimeout());
        }
    }

    private void serveCall(WireReader calls) throws IOException {
        long start = ticker.read();
        call = calls.readHeader();
        HiveMethod method = HiveMethods.named(call.method());
        Outcome outcome = isWanted(method) ? filter(method, calls) : stream(method, calls);
        events.called(call.method(), outcome, ticker.read() - start);
    }

    private boolean isWanted(HiveMethod method) {
        for (CallFilter filter : filters) {
            if (filter.wants(method)) {
                return true;
            }
        }
        return false;
    }

    /** The message type is not consulted: the metastore runs and answers these methods whatever it says. */
    private Outcome filter(HiveMethod method, WireReader calls) throws IOException {
        try (Closer resources = Closer.create()) {
            limitTimeOfHeldRequest();
            Message request =
                    resources.register(new MessageBuffer(Long.MAX_VALUE)).read(call, calls);
            link.clearTimeLimit();
            inFilteredWrite = method.isWrite();
            Reply reply = new FilterChain(filters, 0, upstream, resources).send(Call.of(request));
            reply.writeTo(pipe);
            pipe.endMessage();
            return reply.outcome();
        } finally {
            inFilteredWrite = false;
        }
    }

    /** Limits the time, because a request that arrives slowly must not hold shared memory for long. */
    private void limitTimeOfHeldRequest() {
        link.limitTime(limits.stallTimeout());
    }

    private Outcome stream(HiveMethod method, WireReader calls) throws IOException {
        if (connector.holdsRequests()) {
            limitTimeOfHeldRequest();
        }
        calls.copyMessageTo(upstream);
        calls.skipStruct();
        calls.finishMessage();
        link.clearTimeLimit();
        if (call.type() == TMessageType.ONEWAY || method.role() == HiveMethod.PlainRole.ONE_WAY) {
            upstream.sentOneWay();
            return Outcome.UNKNOWN;
        }
        Reply reply = upstream.receive(call);
        reply.writeTo(pipe);
        return reply.outcome();
    }

    /** The metastore has at most the start of this call, so the error is definite. */
    private void reject(WireException fault) {
        String remedy =
                switch (fault.kind()) {
                    case TOO_LARGE -> " Send less at once, or raise limits.max-request-size.";
                    case TOO_DEEP -> " If the client is right, raise limits.max-nesting.";
                    case NO_MEMORY -> " Send less at once, or give the guard a larger heap.";
                    case MALFORMED, TRUNCATED -> "";
                };
        String text = "cannot take this request: " + fault.getMessage() + "." + remedy;
        events.closed(caller(), fault.kind(), text);
        client.sendAndHangUp(
                pipe,
                Message.applicationError(call, TApplicationException.PROTOCOL_ERROR, "hms-guard: " + text)
                        .bytes());
    }

    /** Any thread may call this method and the next three. */
    boolean isInCall() {
        return !call.equals(UNREAD);
    }

    /** Returns whether the call in progress is a write whose outcome a filter waits for. */
    boolean outcomeIsAwaited() {
        return inFilteredWrite;
    }

    boolean metastoreHasFailedCheck() {
        return upstream.hasFailedCheck();
    }

    /** Stops waiting for the metastore, and ends the session. */
    void giveUp() {
        client.close();
        upstream.giveUp();
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public Caller caller() {
        return grouping.apply(state.caller());
    }

    @Override
    public String sessionKey() {
        return state.sessionKey();
    }

    @Override
    public Transport metastore() {
        return upstream;
    }

    @Override
    public boolean clientHasLeft() {
        return client.hasLeft();
    }
}
