package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;

class PacingTest {
    static final String PACE = "max-partitions: 4, over-limit: pace";
    static final String BATCH = "get_partitions_by_names";

    @Test
    void anErrorHalfwayIsACleanError() throws Exception {
        try (Rig rig = Rig.scripted(PACE)) {
            var error = new ThriftHiveMetastore.get_partitions_by_names_result();
            error.setO1(new MetaException("the database is away"));
            onSecondBatch(rig, (call, metastore) -> Messages.reply(call.request(), TMessageType.REPLY, error::write));
            var api = rig.api();

            assertRefused(() -> api.get_partitions(DB, "big", ALL)).contains("the database is away");

            assertThat(api.get_partitions(DB, "big", ALL)).hasSize(50);
        }
    }

    @Test
    void aMetastoreLostHalfwayIsALostConnectionWithNoPartialReply() throws Exception {
        try (Rig rig = Rig.scripted(PACE)) {
            onSecondBatch(rig, (call, metastore) -> {
                throw new IOException("down");
            });
            Client client = rig.connect();

            client.api().send_get_partitions(DB, "big", ALL);

            assertThat(client.socket().getInputStream().read()).isEqualTo(-1);
            assertThatThrownBy(client.api()::recv_get_partitions).isInstanceOf(TTransportException.class);
            rig.admin.awaitMetric("spool_bytes", 0);
            rig.admin.awaitMetric("partitions_in_flight", 0);
        }
    }

    @Test
    void noBudgetRefuses() throws Exception {
        try (Rig rig = Rig.scripted(PACE)) {
            for (List<String> batch : Lists.partition(BIG.partitionNames(), 2)) {
                assertThat(rig.api().get_partitions_by_names(DB, "big", batch)).hasSize(2);
            }
        }
    }

    static void onSecondBatch(Rig rig, Tap.Fault fault) {
        AtomicInteger batches = new AtomicInteger();
        rig.tap.inject((call, metastore) -> call.method().equals(BATCH) && batches.incrementAndGet() == 2
                ? fault.answer(call, metastore)
                : metastore.call(call.request()));
    }
}
