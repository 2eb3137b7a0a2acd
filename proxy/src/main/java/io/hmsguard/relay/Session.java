package io.hmsguard.relay;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Settings;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.OtherMethods;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Transport;
import io.hmsguard.relay.RelayEvents.Closure;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.WireException;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;

/** One client connection, served by one thread, one call after another, as the metastore itself would. */
final class Session implements Connection {
    /** What all sessions share. */
    record Shared(
            Settings.Limits limits,
            Dialer dialer,
            Watchdog watchdog,
            Semaphore requestMemoryKib,
            List<Interceptor.Factory> features,
            RelayEvents events) {}

    private static final Header UNREAD = new Header("", TMessageType.CALL, 0);

    private final long id;
    private final Shared shared;
    private final Link link;
    private final ClientLink client;
    private final SessionState state;
    private final Upstream upstream;
    private final List<Interceptor> interceptors = new ArrayList<>();
    private Header call = UNREAD;

    Session(long id, Link link, InetAddress address, Shared shared) {
        this.id = id;
        this.shared = shared;
        this.link = link;
        this.client = new ClientLink(link);
        this.state = new SessionState(address);
        this.upstream = new Upstream(shared.dialer, state::setUpCalls, link);
    }

    void serve() {
        Settings.Limits limits = shared.limits;
        try (upstream;
                WireReader calls = new WireReader(
                        client, shared.dialer.buffers(), limits.maxRequestBytes(), limits.maxNesting())) {
            if (awaitCall(calls) && speaksBinaryThrift(calls)) {
                interceptors.add(state);
                shared.features.forEach(feature -> interceptors.addAll(feature.open(this)));
                do {
                    serveCall(calls);
                } while (awaitCall(calls));
            }
        } catch (WireException e) {
            reject(e);
        } catch (ConnectionException e) {
            // The client sees what it would see directly: a lost connection, with the outcome unknown.
            shared.events.lostMetastore(caller(), e);
        } catch (SocketTimeoutException e) {
            String timeout = Values.format(limits.stallTimeout());
            shared.events.closed(caller(), Closure.STALLED, "it stalled for " + timeout + " (limits.stall-timeout)");
        } catch (IOException e) {
            // The client has gone, which is its right.
        }
    }

    private boolean awaitCall(WireReader calls) throws IOException {
        call = UNREAD;
        link.setPatience(shared.limits.idleTimeout());
        try {
            return calls.awaitMessage();
        } catch (SocketTimeoutException e) {
            shared.events.closedIdle();
            return false;
        } finally {
            link.setPatience(shared.limits.stallTimeout());
        }
    }

    private boolean speaksBinaryThrift(WireReader calls) throws IOException {
        Optional<ForeignProtocol> foreign = ForeignProtocol.detect(calls);
        foreign.ifPresent(protocol -> {
            shared.events.closed(caller(), Closure.WRONG_PROTOCOL, protocol.explanation());
            client.sayLastWords(protocol.refusal(calls.buffered()));
        });
        return foreign.isEmpty();
    }

    private void serveCall(WireReader calls) throws IOException {
        long start = shared.watchdog.now();
        call = calls.readHeader();
        Outcome outcome = isWanted(call.method()) ? intercept(calls) : stream(calls);
        shared.events.called(call.method(), outcome, shared.watchdog.now() - start);
    }

    private boolean isWanted(String method) {
        for (Interceptor interceptor : interceptors) {
            if (interceptor.wants(method)) {
                return true;
            }
        }
        return false;
    }

    /** The message type is not consulted: the metastore runs and answers these methods whatever it says. */
    private Outcome intercept(WireReader calls) throws IOException {
        try (MessageBuffer buffer = new MessageBuffer(shared.requestMemoryKib)) {
            // A request that trickles in must not hold shared memory for long.
            link.limitTime(shared.limits.stallTimeout());
            Message request = buffer.read(call, calls);
            link.clearTimeLimit();
            return new Exchange(request, interceptors.iterator(), upstream, link, shared.requestMemoryKib).run();
        }
    }

    private Outcome stream(WireReader calls) throws IOException {
        calls.copyMessageTo(upstream);
        calls.skipStruct();
        calls.finishMessage();
        if (call.type() == TMessageType.ONEWAY || OtherMethods.ONE_WAY.contains(call.method())) {
            upstream.sentOneWay();
            return Outcome.UNKNOWN;
        }
        return upstream.receive(call, this::relayReply);
    }

    private Outcome relayReply(Header reply, WireReader body) throws IOException {
        Outcome outcome = Outcome.of(reply, body);
        body.copyMessageTo(link);
        body.skipStruct();
        return outcome;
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
        shared.events.closed(caller(), fault.kind(), text);
        client.sayLastWords(Message.applicationError(call, TApplicationException.PROTOCOL_ERROR, "hms-guard: " + text)
                .bytes());
    }

    @Override
    public long id() {
        return id;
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
        return upstream;
    }

    @Override
    public boolean clientHasLeft() {
        return client.hasLeft();
    }
}
