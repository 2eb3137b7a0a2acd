package io.hmsguard.relay;

import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Transport;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.thrift.protocol.TMessageType;

/** One intercepted call on its way along the chain. */
public final class Exchange {
    /** Walks the whole body of a successful reply while its bytes stream to the client. */
    public interface ReplyWalker {
        void walk(WireReader body) throws IOException;
    }

    private Message request;
    private final Iterator<CallFilter> chain;
    private final Transport metastore;
    private Sink client;
    private final Semaphore memoryKib;
    private final List<Consumer<Outcome>> listeners = new ArrayList<>();
    private ReplyWalker walker = WireReader::skipStruct;
    private Outcome outcome = Outcome.UNKNOWN;
    private volatile boolean hasListeners;

    Exchange(Message request, Iterator<CallFilter> chain, Transport metastore, Sink client, Semaphore memoryKib) {
        this.memoryKib = memoryKib;
        this.request = request;
        this.chain = chain;
        this.metastore = metastore;
        this.client = client;
    }

    Outcome run() throws IOException {
        try {
            forward();
        } finally {
            announce(outcome);
        }
        return outcome;
    }

    public Message request() {
        return request;
    }

    /** The listener is told once, before the client can learn anything, even if no reply ever comes. */
    public void onOutcome(Consumer<Outcome> listener) {
        listeners.add(listener);
        hasListeners = true;
    }

    /** Any thread may ask. */
    boolean hasListeners() {
        return hasListeners;
    }

    /** Passes the call to the next interceptor, or to the metastore, and returns when the client has its reply. */
    public void forward() throws IOException {
        while (chain.hasNext()) {
            CallFilter next = chain.next();
            if (next.wants(request.header().method())) {
                next.intercept(this);
                return;
            }
        }
        metastore.call(request, (reply, body) -> {
            body.copyMessageTo(beginReply(Outcome.of(reply, body)));
            if (outcome == Outcome.SUCCESS) {
                walker.walk(body);
            } else {
                body.skipStruct();
            }
            return outcome;
        });
    }

    /** The same, watching the metastore's reply. The walker ends before the client has the last byte. */
    public void forward(ReplyWalker watching) throws IOException {
        walker = watching;
        forward();
    }

    /** The same, with an edited request in place of the client's. */
    public void forward(Message edited) throws IOException {
        request = edited;
        forward();
    }

    /** The same, and the editor may change the reply. One that is too large to hold goes to the client as it is. */
    public void forwardAndEditReply(UnaryOperator<Message> editor) throws IOException {
        Sink destination = client;
        try (HeldReply held = new HeldReply(destination, memoryKib)) {
            client = held;
            forward();
            byte type = outcome == Outcome.APPLICATION_ERROR ? TMessageType.EXCEPTION : TMessageType.REPLY;
            held.release(request.header().withType(type), editor);
        } finally {
            client = destination;
        }
    }

    /** Answers in place of the metastore. The result is the method's return value. */
    public void answer(Value result) throws IOException {
        answerWith(Struct.EMPTY.with(0, result));
    }

    /** The same, with the reply's whole body, which is empty for a method that returns nothing. */
    void answerWith(Struct body) throws IOException {
        Message reply = Message.of(request.header().withType(TMessageType.REPLY), body);
        beginReply(Outcome.SUCCESS).write(reply.bytes());
    }

    /** Answers with an error in place of the metastore. */
    public void fail(Message error) throws IOException {
        boolean declared = error.header().type() == TMessageType.REPLY;
        beginReply(declared ? Outcome.DECLARED_ERROR : Outcome.APPLICATION_ERROR)
                .write(error.bytes());
    }

    /** Answers in place of the metastore: write one whole message to the sink. */
    public Sink beginReply(Outcome ending) {
        announce(ending);
        return client;
    }

    private void announce(Outcome ending) {
        outcome = ending;
        List<Consumer<Outcome>> untold = List.copyOf(listeners);
        listeners.clear();
        untold.forEach(listener -> listener.accept(ending));
    }
}
