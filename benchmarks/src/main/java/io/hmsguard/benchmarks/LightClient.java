package io.hmsguard.benchmarks;

import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.wire.BufferPool;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.WireReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A client that only finds the end of each reply, so that it takes little of the cores that it shares with the servers. */
final class LightClient implements Closeable {
    private final SocketChannel channel;
    private final WireReader replies;

    LightClient(int port) throws IOException {
        channel = RawCall.connect(port);
        replies = new WireReader(channel, new BufferPool(), Long.MAX_VALUE, Reply.Streamed.MAX_NESTING);
    }

    void call(byte[] request, Sink reply) throws IOException {
        channel.write(ByteBuffer.wrap(request));
        Header header = replies.readReplyHeader();
        if (Outcome.of(header, replies) != Outcome.SUCCESS) {
            throw MetastoreError.read(header, replies);
        }
        replies.copyMessageTo(reply);
        replies.skipStruct();
        replies.finishMessage();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
