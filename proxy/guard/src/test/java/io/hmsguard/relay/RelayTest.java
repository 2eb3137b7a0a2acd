package io.hmsguard.relay;

import static io.hmsguard.relay.BareRelay.asReply;
import static io.hmsguard.relay.BareRelay.call;
import static io.hmsguard.testing.Conditions.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;

class RelayTest {
    @Test
    void pipelinedCallsAreAnsweredInOrderAndOneWayCallsAreNot() throws Exception {
        byte[] first = call("a", 1, "first");
        byte[] oneWay = call("b", 2, "one way");
        oneWay[3] = TMessageType.ONEWAY;
        byte[] last = call("c", 4, "last");
        try (BareRelay relay = new BareRelay("")) {
            Client client = relay.connect();

            client.raw().send(Bytes.concat(first, oneWay, call("shutdown", 3, "one way by its name"), last));

            assertThat(client.raw().receive()).isEqualTo(asReply(first));
            assertThat(client.raw().receive()).isEqualTo(asReply(last));
        }
    }

    @Test
    void aConnectionThatSendsNothingLeavesNoTrace() throws Exception {
        try (BareRelay relay = new BareRelay("")) {
            Client checker = relay.connect();
            eventually(() -> assertThat(relay.connections()).isOne());

            checker.socket().setSoLinger(true, 0); // load balancers end their checks with a reset
            checker.close();
            relay.connect().close();

            eventually(() -> assertThat(relay.connections()).isZero());
            assertThat(relay.server.accepted()).isZero();
            assertThat(relay.log.lines()).isEmpty();
        }
    }

    @Test
    void eachClientHasOneUpstreamConnectionWhichEndsWithIt() throws Exception {
        try (BareRelay relay = new BareRelay("")) {
            Client first = relay.connect();
            first.raw().call(call("a", 1, ""));
            first.raw().call(call("a", 2, ""));
            relay.connect().raw().call(call("a", 1, ""));
            assertThat(relay.server.accepted()).isEqualTo(2);

            first.close();

            eventually(() -> assertThat(relay.server.openConnections()).isOne());
        }
    }

    @Test
    void anUnreachableMetastoreIsALostConnection() throws Exception {
        try (BareRelay relay = new BareRelay("")) {
            relay.server.close();

            assertThatThrownBy(() -> relay.connect().api().get_database("risk"))
                    .isInstanceOf(TTransportException.class);
            eventually(() -> assertThat(relay.log.text()).contains("metastore at 127.0.0.1:" + relay.server.port()));
        }
    }

    @Test
    void aFailedConnectTriesTheNextMetastore() throws Exception {
        try (BareRelay relay = new BareRelay("", Loopback.uri(Loopback.freePort()) + ",", BareRelay::echo)) {
            byte[] call = call("a", 1, "");

            assertThat(relay.connect().raw().call(call)).isEqualTo(asReply(call));
        }
    }

    @Test
    void aMetastoreThatNeverAcceptsTimesOut() throws Exception {
        try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket first = new Socket(deaf.getInetAddress(), deaf.getLocalPort());
                Socket fillingTheBacklog = new Socket(deaf.getInetAddress(), deaf.getLocalPort());
                BareRelay relay = new BareRelay(
                        "idle-timeout: 3650d", Loopback.uri(deaf.getLocalPort()) + ",", BareRelay::echo)) {
            relay.server.close();
            relay.connect().raw().send(call("a", 1, ""));

            eventually(() -> {
                relay.pass(Duration.ofDays(31));
                assertThat(relay.log.text()).contains(deaf.getLocalPort() + ": timed out");
            });
        }
    }

    @Test
    void aReplyCutShortIsNeverCompleted() throws Exception {
        try (BareRelay relay = new BareRelay("", socket -> {
            byte[] reply = asReply(BareRelay.streamOf(socket).receive());
            socket.getOutputStream().write(Arrays.copyOf(reply, reply.length - 1));
        })) {
            assertThatThrownBy(() -> relay.connect().raw().call(call("a", 1, "text")))
                    .isInstanceOf(TTransportException.class);
        }
    }

    @Test
    void aServerThatIsNoMetastoreIsNamedInTheLog() throws Exception {
        try (BareRelay relay = new BareRelay("", socket -> {
            BareRelay.streamOf(socket).receive();
            socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
        })) {
            assertThatThrownBy(() -> relay.connect().raw().call(call("a", 1, "")))
                    .isInstanceOf(TTransportException.class);
            eventually(() -> assertThat(relay.log.text()).contains("Is it a metastore"));
        }
    }

    @Test
    void aSilentMetastoreTimesOut() throws Exception {
        CountDownLatch asked = new CountDownLatch(1);
        try (BareRelay relay = new BareRelay("", socket -> {
            var calls = BareRelay.streamOf(socket);
            calls.receive();
            asked.countDown();
            calls.receive();
        })) {
            Client client = relay.connect();
            client.raw().send(call("a", 1, ""));
            asked.await();

            eventually(() -> {
                relay.pass(Duration.ofMinutes(61));
                assertThat(relay.log.text()).contains("did not answer in time");
            });
            assertThatThrownBy(client.raw()::receive).isInstanceOf(TTransportException.class);
        }
    }

    @Test
    void anIdleClientIsClosedOnlyAfterTheTimeOut() throws Exception {
        try (BareRelay relay = new BareRelay("idle-timeout: 10m, stall-timeout: 1h")) {
            Client client = relay.connect();
            for (int i = 0; i < 3; i++) {
                client.raw().call(call("a", i, ""));
                relay.pass(Duration.ofMinutes(9));
            }

            eventually(() -> {
                relay.pass(Duration.ofMinutes(2));
                assertThat(relay.connections()).isZero();
            });
            eventually(() -> assertThat(relay.server.openConnections()).isZero());
        }
    }
}
