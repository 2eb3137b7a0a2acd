package io.hmsguard.relay;

import static io.hmsguard.relay.BareRelay.asReply;
import static io.hmsguard.relay.BareRelay.call;
import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import java.io.DataOutputStream;
import java.net.SocketException;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class InputLimitsTest {
    /** Each on a method that is streamed, and on one that is read whole. */
    static Stream<Arguments> badRequests() {
        return Stream.of("get_database", "set_ugi")
                .flatMap(method -> Stream.of(
                        bad(method, "limits.max-request-size", out -> {
                            out.writeFieldBegin(new TField("", TType.STRING, (short) 1));
                            out.writeI32(Integer.MAX_VALUE);
                        }),
                        bad(method, "limits.max-nesting", out -> {
                            for (int i = 0; i < 100_000; i++) {
                                out.writeFieldBegin(new TField("", TType.STRUCT, (short) 1));
                            }
                        }),
                        bad(method, "negative length", out -> {
                            out.writeFieldBegin(new TField("", TType.STRING, (short) 1));
                            out.writeI32(-5);
                        }),
                        bad(
                                method,
                                "unknown type 99",
                                out -> out.writeFieldBegin(new TField("", (byte) 99, (short) 1)))));
    }

    private static Arguments bad(String method, String cause, Messages.Body body) {
        return Arguments.of(method, cause, body);
    }

    @ParameterizedTest(name = "{0}: {1}")
    @MethodSource("badRequests")
    void aBadClientIsToldWhyAndLosesOnlyItsOwnConnection(String method, String cause, Messages.Body body)
            throws Exception {
        try (BareRelay relay = new BareRelay("")) {
            Client bystander = relay.connect();
            bystander.raw().call(call("a", 1, ""));
            Client client = relay.connect();

            byte[] reply = client.raw().call(Messages.encode(new TMessage(method, TMessageType.CALL, 7), body));

            assertThat(Messages.header(reply)).isEqualTo(new TMessage(method, TMessageType.EXCEPTION, 7));
            assertThat(Messages.body(reply, new TApplicationException()))
                    .hasMessageStartingWith("hms-guard:")
                    .hasMessageContaining(cause);
            assertThat(relay.log.text()).contains(cause);
            assertThatThrownBy(client.raw()::receive).isInstanceOf(TTransportException.class);
            assertServed(bystander, "still here");
        }
    }

    @Test
    void theSizeLimitIsForEachMessageNotForTheConnection() throws Exception {
        try (BareRelay relay = new BareRelay("max-request-size: 64KB")) {
            Client client = relay.connect();
            for (int i = 0; i < 20; i++) {
                assertServed(client, "x".repeat(60_000));
            }

            byte[] reply = client.raw().call(call("a", 1, "x".repeat(70_000)));

            assertThat(Messages.body(reply, new TApplicationException()))
                    .hasMessageContaining("larger than 65536 bytes");
        }
    }

    @Test
    void connectionsOverTheLimitAreClosedUntilOthersLeave() throws Exception {
        try (BareRelay relay = new BareRelay("max-connections: 2")) {
            Client first = relay.connect();
            assertServed(first, "");
            assertServed(relay.connect(), "");

            assertThat(relay.connect().socket().getInputStream().read()).isEqualTo(-1);
            assertThat(relay.log.text()).contains("limits.max-connections");

            first.close();
            eventually(() -> assertThat(relay.connections()).isOne());
            assertServed(relay.connect(), "");
        }
    }

    @Test
    void aClientThatStallsInTheMiddleOfACallIsClosed() throws Exception {
        try (BareRelay relay = new BareRelay("stall-timeout: 1m, idle-timeout: 3650d")) {
            relay.connect().raw().send(Arrays.copyOf(call("a", 1, "some text"), 20));

            eventually(() -> {
                relay.pass(Duration.ofMinutes(2));
                assertThat(relay.log.text()).contains("limits.stall-timeout");
            });
            eventually(() -> assertThat(relay.connections()).isZero());
        }
    }

    @Test
    void aFramedRequestThatTricklesInCannotHoldSharedMemoryForLong() throws Exception {
        try (BareRelay relay = BareRelay.framed("stall-timeout: 1m, idle-timeout: 3650d")) {
            byte[] request = call("a", 1, "x".repeat(1_000_000));
            DataOutputStream out = new DataOutputStream(relay.connect().socket().getOutputStream());
            out.writeInt(request.length);
            out.write(request, 0, 100_000);

            eventually(() -> {
                relay.pass(Duration.ofSeconds(2));
                try {
                    out.write('x');
                } catch (SocketException hungUp) {
                    // The log tells why.
                }
                assertThat(relay.log.text()).contains("limits.stall-timeout");
            });
        }
    }

    @Test
    void badClientsCannotFloodTheLog() throws Exception {
        try (BareRelay relay = new BareRelay("")) {
            for (int i = 0; i < 200; i++) {
                try (Client client = relay.connect()) {
                    client.raw().call(new byte[] {(byte) 0xff, 0, 0, 0});
                }
            }

            assertThat(relay.log.lines()).hasSize(120);
        }
    }

    private static void assertServed(Client client, String text) throws TException {
        byte[] call = call("a", 1, text);
        assertThat(client.raw().call(call)).isEqualTo(asReply(call));
    }
}
