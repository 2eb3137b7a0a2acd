package io.hmsguard.relay;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.InMemoryCatalog;
import io.hmsguard.testing.Rig;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which calls reach the metastore, on which connection and in which order. */
class CallOrderTest {
    private Rig rig;

    @BeforeEach
    void start() throws Exception {
        rig = Rig.scripted("max-partitions: 10");
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
    }

    @Test
    void eachCallerHasItsOwnSessionWithOneSetUgi() throws Exception {
        var reports = rig.as("reports");
        var etl = rig.as("etl");

        reports.create_table(new SampleTable(DB, "by_reports", 0, 0, 1).toTable(InMemoryCatalog.WAREHOUSE));
        etl.create_table(new SampleTable(DB, "by_etl", 0, 0, 1).toTable(InMemoryCatalog.WAREHOUSE));

        Map<Integer, List<String>> sessions = rig.upstreamCalls().stream()
                .collect(Collectors.groupingBy(
                        Tap.Seen::connection, Collectors.mapping(Tap.Seen::method, Collectors.toList())));
        assertThat(sessions.values()).hasSize(2).containsOnly(List.of("set_ugi", "create_table"));
    }

    @Test
    void aRefusalKeepsItsPlaceAmongPipelinedCalls() throws Exception {
        byte[] served = Messages.call("get_partitions", new ThriftHiveMetastore.get_partitions_args(DB, "small", ALL));
        byte[] refused = Messages.call("get_partitions", new ThriftHiveMetastore.get_partitions_args(DB, "big", ALL));
        byte[] oneWay = Messages.encode(new TMessage("shutdown", TMessageType.ONEWAY, 1), TProtocol::writeFieldStop);
        byte[] expected = rig.direct().raw().call(served);
        Client client = rig.connect();

        client.raw().send(Bytes.concat(served, refused, oneWay, served));

        assertThat(client.raw().receive()).isEqualTo(expected);
        assertThat(Messages.body(client.raw().receive(), new ThriftHiveMetastore.get_partitions_result())
                        .getO2()
                        .getMessage())
                .startsWith("hms-guard:");
        assertThat(client.raw().receive()).isEqualTo(expected);
    }

    @Test
    void markingAScanAsOneWayDoesNotGetItPastTheGuard() throws Exception {
        byte[] scan = Messages.encode(
                new TMessage("get_partitions", TMessageType.ONEWAY, 1),
                new ThriftHiveMetastore.get_partitions_args(DB, "big", ALL)::write);

        rig.connect().raw().call(scan);

        assertThat(rig.upstreamMethods()).doesNotContain("get_partitions");
    }
}
