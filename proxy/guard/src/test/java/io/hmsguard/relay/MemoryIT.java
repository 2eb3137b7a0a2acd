package io.hmsguard.relay;

import static io.hmsguard.relay.BareRelay.asReply;
import static io.hmsguard.relay.BareRelay.call;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingOutputStream;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.AdminClient;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server is hand-written: a real metastore needs gigabytes and minutes to make such replies. */
class MemoryIT {
    private static final String SMALL_HEAP = "-Xmx64m -XX:+ExitOnOutOfMemoryError";
    private static final String UNLIMITED =
            "{version: 1, partitions: {max-partitions: unlimited, max-in-flight: unlimited}, load: {max-bytes-in-flight: unlimited}}";
    private static final int PARTITIONS = 240_000;

    @TempDir
    Path folder;

    private static void writeHugeReply(byte[] request, OutputStream out) throws IOException, TException {
        SampleTable table = SampleTable.of("huge", 1, 1);
        byte[] partition = new TSerializer().serialize(table.toPartition(table.values(0), Path.of("/warehouse")));
        out.write(Messages.reply(request, TMessageType.REPLY, body -> {
            body.writeFieldBegin(new TField("", TType.LIST, (short) 0));
            body.writeListBegin(new TList(TType.STRUCT, PARTITIONS));
        }));
        for (int i = 0; i < PARTITIONS; i++) {
            out.write(partition);
        }
        out.write(TType.STOP);
        out.flush();
    }

    @Test
    void aReplyOf300MegabytesPassesA64MegabyteHeap() throws Exception {
        byte[] request = Messages.call(
                "get_partitions", new ThriftHiveMetastore.get_partitions_args("risk", "huge", (short) -1));
        CountingOutputStream length = new CountingOutputStream(OutputStream.nullOutputStream());
        HashingOutputStream expected = new HashingOutputStream(Hashing.crc32(), length);
        writeHugeReply(request, expected);
        assertThat(length.getCount()).isGreaterThan(300_000_000);

        try (LoopbackServer server = new LoopbackServer(socket -> {
                    byte[] call = BareRelay.streamOf(socket).receive();
                    if (Messages.header(call).name.equals("get_partitions")) {
                        writeHugeReply(call, new BufferedOutputStream(socket.getOutputStream(), 1 << 16));
                    }
                });
                GuardProcess guard = GuardProcess.withPolicy(folder, server.port(), SMALL_HEAP, UNLIMITED);
                Client client = Client.connect(guard.port())) {
            client.raw().send(request);
            HashingInputStream reply = new HashingInputStream(
                    Hashing.crc32(), ByteStreams.limit(client.socket().getInputStream(), length.getCount()));

            assertThat(ByteStreams.exhaust(reply)).isEqualTo(length.getCount());
            assertThat(reply.hash()).isEqualTo(expected.hash());
            assertThat(new AdminClient(guard.adminUrl()).metric("partitions_served_total"))
                    .isEqualTo(PARTITIONS);
        }
    }

    @Test
    void hugeRequestsAreStreamedOrRefusedWithinA64MegabyteHeap() throws Exception {
        String text = "x".repeat(80 << 20);
        try (LoopbackServer server = new LoopbackServer(BareRelay::echo);
                GuardProcess guard = GuardProcess.start(folder, server.port(), SMALL_HEAP);
                Client streamed = Client.connect(guard.port());
                Client held = Client.connect(guard.port())) {
            byte[] refusal = held.raw().call(call("get_partitions_by_names", 1, text));

            assertThat(Messages.body(refusal, new TApplicationException())).hasMessageContaining("larger heap");
            assertThat(streamed.raw().call(call("update_table_column_statistics", 1, text)).length)
                    .isGreaterThan(text.length());
        }
    }

    @Test
    void aThousandConnectionsAreOpenAndServedAtOnce() throws Exception {
        List<Client> clients = new ArrayList<>();
        try (LoopbackServer server = new LoopbackServer(BareRelay::echo);
                GuardProcess guard = GuardProcess.start(folder, server.port(), "")) {
            for (int i = 0; i < 1000; i++) {
                clients.add(Client.connect(guard.port()));
                clients.get(i).raw().send(call("a", i, "client " + i));
            }

            for (int i = 0; i < 1000; i++) {
                assertThat(clients.get(i).raw().receive()).isEqualTo(asReply(call("a", i, "client " + i)));
            }
            new AdminClient(guard.adminUrl()).awaitMetric("connections", 1000);
        } finally {
            for (Client client : clients) {
                client.close();
            }
        }
    }
}
