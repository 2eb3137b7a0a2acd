package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import java.io.EOFException;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.apache.thrift.TException;

/** A request and the length of its reply, so that the measuring client parses nothing and costs little. */
record RawCall(ByteBuffer request, int replyBytes) {
    private static final ThreadLocal<ByteBuffer> INPUT =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(256 * 1024));

    /** Makes the call once, to learn the length. It must be a success. */
    static RawCall learn(int port, byte[] request) throws IOException, TException {
        try (Client client = Client.connect(port)) {
            ByteBuffer reply = ByteBuffer.wrap(client.raw().call(request));
            if (reply.get(3) != 2 || reply.getShort(12 + reply.getInt(4) + 1) != 0) {
                throw new IOException("port " + port + " answered with an error");
            }
            return new RawCall(
                    ByteBuffer.allocateDirect(request.length).put(request).flip(), reply.limit());
        }
    }

    static SocketChannel connect(int port) throws IOException {
        return SocketChannel.open(Loopback.address(port)).setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    void makeOn(SocketChannel channel) throws IOException {
        channel.write(request.duplicate());
        ByteBuffer input = INPUT.get();
        int left = replyBytes;
        while (left > 0) {
            int count = channel.read(input.clear());
            if (count < 0) {
                throw new EOFException("the reply ended early");
            }
            left -= count;
        }
        if (left < 0) {
            throw new IOException("the reply was longer than before");
        }
    }
}
