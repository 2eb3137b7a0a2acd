package io.hmsguard.relay;

import com.google.common.hash.HashCode;
import com.google.common.io.Closer;
import io.hmsguard.config.Caller;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Transport;
import io.hmsguard.relay.RelayEvents.Closure;
import io.hmsguard.scheduler.CallTerms;
import io.hmsguard.security.DelegationTokens;
import io.hmsguard.security.Identity;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.WireException;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;
import org.jspecify.annotations.Nullable;

/** One client connection, served by one thread, one call after another, as the metastore itself would. */
final class ClientSession implements Connection {

    private static final Header UNREAD = new Header("", TMessageType.CALL, 0);

    private final long id;
    private final RelaySettings.Limits limits;
    private final UpstreamConnector connector;
    private final SessionServices services;
    private final RelayEvents events;

    private final TimedSocket link;
    private final ClientSocket client;
    private final Pipe pipe;
    private final SessionState state;
    private final UpstreamConnection upstream;
    private final ScheduledUpstream scheduled;
    private final List<CallFilter> filters = new ArrayList<>();
    private volatile Header call = UNREAD;
    private volatile boolean inFilteredWrite;
    private boolean closing;

    ClientSession(
            long id,
            TimedSocket link,
            ClientSocket client,
            ClientAcceptor.AdmittedClient admitted,
            PasswordSession password,
            SessionServices services) {
        InetAddress address = admitted.address();
        this.id = id;
        this.services = services;
        this.limits = services.limits();
        this.connector = services.connector();
        this.events = services.events();
        this.link = link;
        this.client = client;
        this.pipe = admitted.pipe();
        Identity identity = admitted.identity();
        Caller caller =
                identity == null ? new Caller(Caller.NO_USER, address) : Caller.authenticated(identity.user(), address);
        this.state = new SessionState(caller, connector.authenticates(), password.hasLogin());
        if (identity == null && connector.authenticates()) {
            throw new IllegalStateException("a call would run with the guard's own rights");
        }
        this.upstream = new UpstreamConnection(
                password.hasLogin() ? password : () -> connector.dial(caller.user()), state::setUpCalls, pipe);
        this.scheduled = new ScheduledUpstream(
                upstream, services.scheduler(), services.probes(), state::caller, client::hasLeft);
        filters.add(state);
        DelegationTokens tokens = services.tokens();
        if (identity != null && tokens != null) {
            filters.add(new TokenCalls(tokens, identity, address));
        }
    }

    void serve(ClientConnections.TrackedConnection tracked, List<CallFilter.Factory> features) {
        try (upstream;
                Closer closedFilters = Closer.create();
                WireReader calls =
                        new WireReader(pipe, connector.buffers(), limits.maxRequestBytes(), limits.maxNesting())) {
            features.forEach(feature -> filters.addAll(feature.open(this)));
            filters.forEach(filter -> closedFilters.register(filter::close));
            while (awaitCall(calls) && tracked.beginCall()) {
                serveCall(calls);
                if (!tracked.endCall() || closing) {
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
        long start = services.ticker().read();
        call = calls.readHeader();
        Outcome outcome;
        try {
            outcome = answer(HiveMethods.named(call.method()), calls);
            client.sendBacklog();
        } finally {
            client.dropBacklog();
        }
        events.called(call.method(), outcome, services.ticker().read() - start);
    }

    private boolean isWanted(HiveMethod method) {
        for (CallFilter filter : filters) {
            if (filter.wants(method)) {
                return true;
            }
        }
        return false;
    }

    /** Holds nothing that others may wait for when it returns, although the client may not have its reply yet. */
    private Outcome answer(HiveMethod method, WireReader calls) throws IOException {
        try (Closer resources = Closer.create()) {
            RequestMemory.HeldRequest held =
                    resources.register(services.requests().newRequest());
            receive(calls, held);
            boolean isWanted = isWanted(method);
            Call request = held.toCall(call, isWanted, client::hasLeft);
            if (isOneWay(method)) {
                upstream.sendOneWay(request);
                return Outcome.UNKNOWN;
            }
            inFilteredWrite = isWanted && method.isWrite();
            Reply reply = new FilterChain(filters, 0, scheduled, resources).send(request);
            if (scheduled.holdsSeat() || held.isLoaded()) {
                client.keepBacklog(services.spools());
            }
            reply.writeTo(pipe);
            pipe.endMessage();
            return reply.outcome();
        } finally {
            scheduled.release();
            inFilteredWrite = false;
        }
    }

    /** The whole request comes first, so that a client that is slow to send takes nothing from the metastore. */
    private void receive(WireReader calls, Sink request) throws IOException {
        link.limitTime(limits.stallTimeout());
        calls.copyMessageTo(request);
        calls.skipStruct();
        calls.finishMessage();
        link.clearTimeLimit();
    }

    /** The metastore runs and answers the methods that it knows whatever the message type says. */
    private boolean isOneWay(HiveMethod method) {
        return method.isKnown() ? method.role() == HiveMethod.PlainRole.ONE_WAY : call.type() == TMessageType.ONEWAY;
    }

    /** The metastore has nothing of this call, so the error is definite. */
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
        return services.grouping().apply(state.caller());
    }

    @Override
    public String sessionKey() {
        return state.sessionKey();
    }

    @Override
    public Transport metastore(Cost ofEachCall) {
        return scheduled.transport(ofEachCall);
    }

    @Override
    public void setTerms(CallTerms terms) {
        scheduled.setTerms(terms);
    }

    @Override
    public HashCode identity() {
        return state.identity();
    }

    @Override
    public void setQueueListener(@Nullable QueueListener listener) {
        scheduled.setQueueListener(listener);
    }

    @Override
    public boolean hasRoomFor(Cost cost) throws IOException {
        return scheduled.hasRoomFor(cost);
    }

    @Override
    public Duration waited() {
        return Duration.ofNanos(scheduled.waitedNanos());
    }

    @Override
    public long lastReplyBytes() {
        return scheduled.lastReplyBytes();
    }

    @Override
    public void closeAfterCall() {
        closing = true;
    }

    @Override
    public boolean clientHasLeft() {
        return client.hasLeft();
    }
}
