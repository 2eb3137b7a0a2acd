package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.MessageStream;
import io.hmsguard.sandbox.Messages;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/** Between the guards and one metastore. It counts each write that arrives, and cuts or stalls some replies halfway. */
final class FaultyWire implements AutoCloseable {
    static final String CUT = "a metastore's reply cut";
    static final String STALLED = "a metastore's reply stalled";

    private final Random random = new Random(1);
    private final int metastorePort;
    private final Tally faults;
    private final Tally writes;
    private final LoopbackServer server;
    private volatile boolean faulty;

    FaultyWire(int metastorePort, Tally faults, Tally writes) throws IOException {
        this.metastorePort = metastorePort;
        this.faults = faults;
        this.writes = writes;
        this.server = new LoopbackServer(this::relay);
    }

    int port() {
        return server.port();
    }

    void setFaulty(boolean faulty) {
        this.faulty = faulty;
    }

    private void relay(Socket socket) throws IOException, TException {
        MessageStream guard =
                new MessageStream(new BufferedInputStream(socket.getInputStream()), socket.getOutputStream());
        try (Client metastore = Client.connect(metastorePort)) {
            while (true) {
                byte[] request = guard.receive();
                if (Messages.header(request).name.equals("append_partition")) {
                    writes.add(Messages.body(request, new ThriftHiveMetastore.append_partition_args())
                            .getPart_vals()
                            .toString());
                }
                byte[] reply = metastore.raw().call(request);
                int fate = faulty ? random.nextInt(300) : -1;
                if (fate != 0 && fate != 1) {
                    guard.send(reply);
                    continue;
                }
                guard.send(Arrays.copyOf(reply, random.nextInt(reply.length)));
                faults.add(fate == 0 ? CUT : STALLED);
                if (fate == 1) {
                    guard.receive(); // until the guard gives up
                }
                return;
            }
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
