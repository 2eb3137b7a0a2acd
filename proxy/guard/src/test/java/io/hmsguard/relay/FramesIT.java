package io.hmsguard.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Between peers that take one frame for one message. */
@Tag("engines")
class FramesIT {
    private static final SampleTable TABLE = SampleTable.of("framed", 40, 50);

    private static void writeFrame(Socket socket, byte[] content) throws IOException {
        socket.getOutputStream()
                .write(ByteBuffer.allocate(Integer.BYTES + content.length)
                        .putInt(content.length)
                        .put(content)
                        .array());
    }

    private static byte[] readFrame(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        return in.readNBytes(in.readInt());
    }

    private static byte[] firstFrameOfReply(Client client, byte[] request) throws IOException {
        writeFrame(client.socket(), request);
        return readFrame(client.socket());
    }

    /** The metastore itself reads across frames. Behind this, a request in several gets no reply. */
    private static LoopbackServer oneFrameAtATime(Metastore metastore) throws IOException {
        return new LoopbackServer(socket -> {
            try (Client upstream = Client.connect(metastore.port(), Duration.ofSeconds(30))) {
                while (true) {
                    writeFrame(socket, firstFrameOfReply(upstream, readFrame(socket)));
                }
            }
        });
    }

    private static byte[] partitions(int max) throws TException {
        return Messages.call(
                "get_partitions",
                new ThriftHiveMetastore.get_partitions_args(TABLE.database(), TABLE.name(), (short) max));
    }

    @Test
    void eachMessageIsOneFrameWhetherStreamedForwardedPacedOrAnError(@TempDir Path folder) throws Exception {
        byte[] names = Messages.call(
                "get_partition_names",
                new ThriftHiveMetastore.get_partition_names_args(TABLE.database(), TABLE.name(), (short) -1));
        byte[] longName = Messages.call("get_type", new ThriftHiveMetastore.get_type_args("x".repeat(100_000)));
        try (Metastore metastore = Metastore.onDerby(
                        List.of(), Map.of("metastore.thrift.framed.transport.enabled", "true"), TABLE);
                LoopbackServer strict = oneFrameAtATime(metastore);
                GuardProcess guard = GuardProcess.withFiles(
                        folder,
                        0,
                        "",
                        "{version: 1, partitions: {max-partitions: 100, over-limit: pace}}",
                        "metastore: {uris: '127.0.0.1:%d', transport: framed}".formatted(strict.port()));
                Client direct = Client.connect(metastore.port());
                Client guarded = Client.connect(guard.port())) {
            for (byte[] request : List.of(longName, names, partitions(100), partitions(150))) {
                assertThat(firstFrameOfReply(guarded, request))
                        .hasSizeGreaterThan(32 * 1024)
                        .isEqualTo(firstFrameOfReply(direct, request));
            }
            assertThat(firstFrameOfReply(guarded, "not a message".getBytes(UTF_8)))
                    .asString(UTF_8)
                    .contains("hms-guard: cannot take this request");
        }
    }
}
