package io.hmsguard.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.RandomMessages;
import java.io.IOException;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.thrift.protocol.TMessageType;

class RelayPropertyTest {
    @Property(seed = "1", tries = 40)
    void randomCallsAndRepliesCutAnywherePassUnchanged(@ForAll Random random) throws Exception {
        RandomMessages source = new RandomMessages(random);
        RandomMessages serversCuts = new RandomMessages(new Random(random.nextLong()));
        BlockingQueue<byte[]> received = new LinkedBlockingQueue<>();
        BlockingQueue<byte[]> replies = new LinkedBlockingQueue<>();
        try (BareRelay relay = new BareRelay("", socket -> {
            var calls = BareRelay.streamOf(socket);
            while (true) {
                received.add(calls.receive());
                sendInPieces(socket, replies.take(), serversCuts);
            }
        })) {
            Client client = relay.connect();
            for (int i = 0; i < 6; i++) {
                int sequence = random.nextInt();
                byte[] call = source.next("from_a_later_hive", TMessageType.CALL, sequence);
                byte[] reply = source.next(
                        "from_a_later_hive", i % 3 == 0 ? TMessageType.EXCEPTION : TMessageType.REPLY, sequence);
                replies.add(reply);

                sendInPieces(client.socket(), call, source);

                assertThat(client.raw().receive()).isEqualTo(reply);
                assertThat(received.take()).isEqualTo(call);
            }
        }
    }

    private static void sendInPieces(Socket socket, byte[] bytes, RandomMessages cuts) throws IOException {
        for (int at = 0; at < bytes.length; ) {
            int length = cuts.cut(bytes.length - at);
            socket.getOutputStream().write(bytes, at, length);
            at += length;
        }
    }
}
