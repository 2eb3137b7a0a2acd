package io.hmsguard.relay;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.ELEVEN;
import static io.hmsguard.testing.Metastores.TEN;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedCall;
import io.hmsguard.testing.ScriptedMetastore;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.layered.TFramedTransport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Binary Thrift whose messages start with the method's name, and no version. */
class OldHeaderTest {
    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TEN, ELEVEN);

    OldHeaderTest() throws Exception {}

    private static ThriftHiveMetastore.Client oldClient(TTransport transport) {
        return new ThriftHiveMetastore.Client(new TBinaryProtocol(transport, false, false));
    }

    @Test
    void callsArePassedOnByteForByteAndGuarded() throws Exception {
        try (Rig rig = new Rig(metastore, "max-partitions: 10", "")) {
            for (Client client : List.of(rig.direct(), rig.connect())) {
                ThriftHiveMetastore.Client api = oldClient(client.raw());
                api.set_ugi("ana", List.of());
                assertThat(api.get_all_tables(DB)).containsExactly("eleven", "ten");
                assertThat(api.get_partitions(DB, "ten", ALL)).hasSize(10);
            }
            List<byte[]> requests = metastore.calls().stream()
                    .filter(call -> !call.method().equals("get_partition_names_ps"))
                    .map(ScriptedCall::request)
                    .toList();
            assertThat(requests.subList(3, requests.size())).containsExactlyElementsOf(requests.subList(0, 3));

            ThriftHiveMetastore.Client api = oldClient(rig.connect().raw());
            api.set_ugi("ana", List.of());
            assertRefused(() -> api.get_partitions(DB, "eleven", ALL)).contains("risk.eleven");
            assertThat(api.get_all_tables(DB)).hasSize(2);
            assertThat(rig.admin.awaitIncidents(1).get(0).get("user").asText()).isEqualTo("ana");
        }
    }

    @Test
    void inFramesOnAnUnframedPortItIsToldWhy() throws Exception {
        try (Rig rig = new Rig(metastore, "", "")) {
            assertThatThrownBy(oldClient(new TFramedTransport(rig.connect().raw()))::get_all_databases)
                    .isInstanceOf(TApplicationException.class)
                    .hasMessageContaining("framed.transport.enabled=false");
        }
    }

    @Test
    void withoutFramesOnAFramedPortItIsToldWhy() throws Exception {
        try (BareRelay relay = BareRelay.framed("")) {
            assertThatThrownBy(oldClient(relay.connect().raw())::get_all_databases)
                    .isInstanceOf(TApplicationException.class)
                    .hasMessageContaining("framed.transport.enabled=true");
        }
    }
}
