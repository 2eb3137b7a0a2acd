package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.MessageStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.thrift.TException;

/** Answers each request with what a real metastore said to it the first time, so that a proxy's own cost shows. */
final class ReplayServer implements AutoCloseable {
    private final Map<ByteBuffer, ByteBuffer> recorded = new ConcurrentHashMap<>();
    private final int metastorePort;
    private final LoopbackServer server;

    private final Duration delay;

    /** Each call takes as long as the delay, however many run. */
    ReplayServer(int port, int metastorePort, Duration delay) throws IOException {
        this.delay = delay;
        this.metastorePort = metastorePort;
        this.server = new LoopbackServer(port, this::serve);
    }

    int port() {
        return server.port();
    }

    private void serve(Socket socket) throws IOException, TException, InterruptedException {
        MessageStream client =
                new MessageStream(new BufferedInputStream(socket.getInputStream(), 1024), socket.getOutputStream());
        SocketChannel channel = socket.getChannel();
        while (true) {
            ByteBuffer request = ByteBuffer.wrap(client.receive());
            int sequenceAt = 8 + request.getInt(4);
            int sequence = request.getInt(sequenceAt);
            ByteBuffer reply = replyTo(request.putInt(sequenceAt, 0));
            TimeUnit.NANOSECONDS.sleep(delay.toNanos());
            ByteBuffer[] parts = {
                reply.slice(0, sequenceAt),
                ByteBuffer.allocate(4).putInt(0, sequence),
                reply.slice(sequenceAt + 4, reply.limit() - sequenceAt - 4)
            };
            while (parts[2].hasRemaining()) {
                channel.write(parts);
            }
        }
    }

    private ByteBuffer replyTo(ByteBuffer request) throws IOException, TException {
        ByteBuffer reply = recorded.get(request);
        if (reply == null) {
            try (Client metastore = Client.connect(metastorePort)) {
                byte[] bytes = metastore
                        .raw()
                        .call(ByteBuffer.allocate(request.limit())
                                .put(request.duplicate())
                                .array());
                reply = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
            }
            recorded.put(request, reply);
        }
        return reply;
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
