package io.hmsguard.relay;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Transport;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.WireException;
import io.hmsguard.wire.WireReader;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection to the metastore: opened by its first call, and never shared.
 *
 * <p>A call that fails halfway closes it, because its reply may still come. If the client is still there, which it is
 * after a probe has timed out, the next call opens another and first repeats the calls that set up the session. No
 * other call is ever sent twice.
 */
final class UpstreamConnection implements Transport, AutoCloseable {
    interface Opener {
        MetastoreSocket open() throws IOException;
    }

    private final Opener opener;
    private final Supplier<List<Message>> sessionSetUp;
    private final Sink client;
    private volatile @Nullable MetastoreSocket current;
    private volatile boolean givenUp;
    private boolean sentOneWay;

    UpstreamConnection(Opener opener, Supplier<List<Message>> sessionSetUp, Sink client) {
        this.opener = opener;
        this.sessionSetUp = sessionSetUp;
        this.client = client;
    }

    /** Sends a call that gets no reply. */
    void sendOneWay(Call call) throws IOException {
        send(call::writeTo);
        sentOneWay = true;
    }

    @Override
    public <T> T call(Message request, ReplyReader<T> reader) throws IOException {
        send(sink -> sink.write(request.bytes()));
        return readReply(request.header(), reader);
    }

    <T> T readReply(Header call, ReplyReader<T> reader) throws IOException {
        return readBody(awaitReplyTo(call), reader);
    }

    interface RequestWriter {
        void writeTo(Sink metastore) throws IOException;
    }

    void send(RequestWriter request) throws IOException {
        try {
            MetastoreSocket metastore = open();
            request.writeTo(metastore);
            metastore.endMessage();
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    @Override
    public <T> T call(Message request, Duration timeout, ReplyReader<T> reader) throws IOException {
        TimedSocket link = open().link();
        link.limitTime(timeout);
        try {
            return call(request, reader);
        } finally {
            link.clearTimeLimit();
        }
    }

    /** Waits for the start of the reply to a call that has already been written. */
    Reply.Streamed receive(Header call) throws IOException {
        Header reply = awaitReplyTo(call);
        return new Reply.Streamed(
                reply,
                reading(replies -> Outcome.of(reply, replies)),
                (sink, copier) -> readBody(reply, (header, body) -> {
                    copier.copy(body, sink);
                    return header;
                }));
    }

    private <T> T readBody(Header reply, ReplyReader<T> reader) throws IOException {
        return reading(replies -> {
            T result = reader.read(reply, replies);
            replies.finishMessage();
            return result;
        });
    }

    private Header awaitReplyTo(Header call) throws IOException {
        return reading(replies -> {
            Header reply = replies.readReplyHeader();
            while (!reply.answers(call)) {
                if (!sentOneWay) {
                    throw open().garbled("it answers another call");
                }
                // A metastore does answer a one-way call if it does not know the method as one.
                replies.copyMessageTo(client);
                replies.skipStruct();
                replies.finishMessage();
                reply = replies.readReplyHeader();
            }
            sentOneWay = false;
            return reply;
        });
    }

    private interface ReadStep<T> {
        T read(WireReader replies) throws IOException;
    }

    /** Closes the connection if the step fails, since the rest of the reply may still come. */
    private <T> T reading(ReadStep<T> step) throws IOException {
        MetastoreSocket metastore = open();
        boolean inStep = false;
        try {
            T result = step.read(metastore.replies());
            inStep = true;
            return result;
        } catch (MetastoreError readWhole) {
            inStep = true;
            throw readWhole;
        } catch (WireException e) {
            throw metastore.garbled(String.valueOf(e.getMessage()));
        } finally {
            if (!inStep) {
                close();
            }
        }
    }

    MetastoreSocket open() throws IOException {
        MetastoreSocket existing = current;
        if (existing != null) {
            return existing;
        } else if (givenUp) {
            throw new EOFException("the client has left");
        }
        MetastoreSocket opened = opener.open();
        current = opened;
        if (givenUp) {
            opened.link().timeOut();
        }
        for (Message setUp : sessionSetUp.get()) {
            Outcome outcome = call(setUp, (reply, body) -> {
                Outcome ending = Outcome.of(reply, body);
                body.skipStruct();
                return ending;
            });
            if (outcome != Outcome.SUCCESS) {
                close();
                throw new ConnectionException(
                        ConnectionException.FailureKind.UNREACHABLE,
                        "the metastore refused to repeat " + setUp.header().method());
            }
        }
        return opened;
    }

    /** Returns whether the metastore has failed a health check since the last call was sent. Any thread may ask. */
    boolean hasFailedCheck() {
        MetastoreSocket metastore = current;
        return metastore != null && metastore.hasFailedCheck();
    }

    /** Fails the call in progress, and every later one. Any thread may call it. */
    void giveUp() {
        givenUp = true;
        MetastoreSocket metastore = current;
        if (metastore != null) {
            metastore.link().timeOut();
        }
    }

    /** Leaves the connection to a new owner, so that the next call opens another. */
    void abandon() {
        current = null;
        sentOneWay = false;
    }

    @Override
    public void close() {
        MetastoreSocket metastore = current;
        if (metastore != null) {
            metastore.close();
            current = null;
            sentOneWay = false;
        }
    }
}
