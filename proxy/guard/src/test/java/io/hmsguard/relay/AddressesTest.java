package io.hmsguard.relay;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;

/** How the guard reads PROXY headers. */
class AddressesTest extends WithLoadBalancer {
    @Override
    Rig newRig(String partitions, String settings) throws Exception {
        return Rig.scripted(partitions, settings);
    }

    private static final String BINARY_MARK = "0d0a0d0a000d0a515549540a";

    private static byte[] binary(String hex) {
        return HexFormat.of().parseHex(BINARY_MARK + hex);
    }

    private Client sending(byte[] header) throws Exception {
        Client client = rig.connect();
        client.raw().send(header);
        return client;
    }

    @Test
    void ipv6IsReadInBothVersionsHoweverItIsCut() throws Exception {
        String address = "20010db8" + "00".repeat(11) + "07";
        for (byte[] header : List.of(
                "PROXY TCP6 2001:db8::7 ::1 40000 9084\r\n".getBytes(US_ASCII),
                binary("21210324" + address + address + "9c40237c" + "0402fd" + "00".repeat(765)))) {
            Client client = rig.connect();
            for (byte each : header) {
                client.raw().send(new byte[] {each});
            }
            assertThat(client.api().get_partitions(DB, "big", ALL)).hasSize(50);
        }
    }

    @Test
    void aBalancerThatSpeaksForItselfHasItsOwnAddress() throws Exception {
        for (byte[] header : List.of("PROXY UNKNOWN\r\n".getBytes(US_ASCII), binary("20000000"))) {
            assertRefused(() -> sending(header).api().get_partitions(DB, "big", ALL));
        }
        assertThat(rig.admin.awaitIncidents(1).get(0).get("address").asText()).isEqualTo("127.0.0.1");
    }

    @Test
    void onlyABalancerMayNameAnAddressAndItMust() throws Exception {
        try (Client impostor = Client.connectFrom(3, rig.port())) {
            impostor.raw().send("PROXY TCP4 127.0.0.2 127.0.0.1 1 2\r\n".getBytes(US_ASCII));
            assertThatThrownBy(() -> impostor.api().get_partitions(DB, "big", ALL))
                    .isInstanceOf(TTransportException.class);
        }
        assertThatThrownBy(rig.api()::get_all_databases).hasMessageContaining("sent no PROXY header");

        assertThat(log.text()).contains("127.0.0.3: it sent a PROXY header");
        assertThat(rig.upstreamCalls()).isEmpty();
    }

    @Test
    void aMalformedOrUnfinishedHeaderCostsItsConnection() throws Exception {
        Map<byte[], String> faults = Map.of(
                "PROXY TCP4 localhost 127.0.0.1 1 2\r\n".getBytes(US_ASCII), "line is malformed",
                "PROXY TCP4 999.0.0.1 127.0.0.1 1 2\r\n".getBytes(US_ASCII), "line is malformed",
                ("PROXY " + "x".repeat(500)).getBytes(US_ASCII), "line is malformed",
                binary("31110000"), "unknown version",
                binary("211100047f000002"), "too short");
        for (Map.Entry<byte[], String> fault : faults.entrySet()) {
            assertThatThrownBy(() -> sending(fault.getKey()).api().get_all_databases())
                    .isInstanceOf(TTransportException.class);
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("PROXY"))
                    .last()
                    .asString()
                    .contains(fault.getValue());
        }
        assertThat(rig.upstreamCalls()).isEmpty();

        sending(binary("2111ffff"));
        eventually(() -> {
            rig.clock.advance(Duration.ofSeconds(11));
            assertThat(rig.admin.metric("client_errors_total{cause=\"stalled\"")
                            + rig.admin.metric("client_errors_total{cause=\"idle\""))
                    .isOne();
        });
    }
}
