package io.hmsguard.sandbox;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;

/** Sits in front of a real metastore, records what reaches it, and injects the faults that it cannot be asked for. */
public final class Tap implements AutoCloseable {
    /** One call as the metastore received it. */
    @SuppressWarnings("ArrayRecordComponent") // read, never compared
    public record Seen(int connection, String method, byte[] request) {}

    /** Stands between a request and the metastore. Throwing closes the connection. */
    public interface Fault {
        byte[] answer(Seen call, MessageStream metastore) throws TException, IOException, InterruptedException;
    }

    public static final Fault NO_FAULT = (call, metastore) -> metastore.call(call.request());

    private final List<Seen> calls = new CopyOnWriteArrayList<>();
    private final AtomicInteger connections = new AtomicInteger();
    private final AtomicInteger partitionsServed = new AtomicInteger();
    private final int metastorePort;
    private final LoopbackServer server;
    private volatile Fault fault = NO_FAULT;

    public Tap(int metastorePort) throws IOException {
        this.metastorePort = metastorePort;
        this.server = new LoopbackServer(this::relay);
    }

    private void relay(Socket socket) throws IOException, TException, InterruptedException {
        int connection = connections.incrementAndGet();
        MessageStream client =
                new MessageStream(new BufferedInputStream(socket.getInputStream()), socket.getOutputStream());
        try (Client metastore = Client.connect(metastorePort)) {
            while (true) {
                byte[] request = client.receive();
                TMessage header = Messages.header(request);
                Seen call = new Seen(connection, header.name, request);
                calls.add(call);
                if (header.type == TMessageType.ONEWAY) {
                    metastore.raw().send(request);
                    continue;
                }
                byte[] reply = fault.answer(call, metastore.raw());
                partitionsServed.addAndGet(PartitionTally.in(reply));
                client.send(reply);
            }
        }
    }

    public int port() {
        return server.port();
    }

    public LoopbackServer server() {
        return server;
    }

    public void inject(Fault fault) {
        this.fault = fault;
    }

    public List<Seen> calls() {
        return List.copyOf(calls);
    }

    public List<String> methods() {
        return calls.stream().map(Seen::method).toList();
    }

    /** How many partition objects the metastore has listed. */
    public int partitionsServed() {
        return partitionsServed.get();
    }

    public void forget() {
        calls.clear();
        partitionsServed.set(0);
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
