package io.hmsguard.relay;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.TEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Clients give up on a slow or silent metastore, which does not stop working for them. */
class DepartedClientsTest {
    private static final String POOL = "max-partitions: 100, max-in-flight: 1000";

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TEN);

    DepartedClientsTest() throws Exception {}

    @Test
    void theirSlotsAreFreeWhileTheMetastoreIsStillSilent() throws Exception {
        HeldCalls held = metastore.hold("get_all_databases|set_ugi|get_partition_names_ps");
        try (Rig rig = new Rig(metastore, "max-partitions: 100", "limits: {max-connections: 3}")) {
            Client closing = rig.connect();
            Client resetting = rig.connect();
            Client likeHives = rig.connect();
            closing.api().send_get_all_databases();
            resetting.api().send_get_partitions(DB, "ten", ALL);
            likeHives.api().send_set_ugi("ana", List.of());
            held.awaitArrivals(3);

            closing.close();
            resetting.socket().setSoLinger(true, 0);
            resetting.close();
            likeHives.api().shutdown(); // Hive's client sends this before it closes
            likeHives.close();

            rig.admin.awaitMetric("connections", 0);
            assertThat(rig.api().get_all_tables(DB)).containsExactly("ten");
        }
    }

    @Test
    void aFullGuardIsNotReady() throws Exception {
        try (Rig rig = new Rig(metastore, "", "limits: {max-connections: 1}")) {
            Client only = rig.connect();
            only.api().get_all_databases();
            assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(503);
            assertThat(rig.admin.get("/readyz").body()).contains("limits.max-connections");

            only.close();
            eventually(() -> assertThat(rig.admin.get("/readyz").body()).isEqualTo("ready\n"));
        }
    }

    @Test
    void aListingKeepsItsShareWhileAHealthyMetastoreBuildsTheReply() throws Exception {
        HeldCalls held = metastore.hold("get_partitions");
        try (Rig rig = new Rig(metastore, POOL, "")) {
            abandon(rig, held, api -> api.send_get_partitions(DB, "ten", ALL));
            abandon(rig, held, api -> api.send_get_partitions(DB, "ten", ALL));
            assertThat(rig.admin.metric("partitions_in_flight")).isEqualTo(20);

            held.close();
            rig.admin.awaitMetric("partitions_in_flight", 0);
        }
    }

    @Test
    void aShareIsFreeOnceAMetastoreThatFailedAnswersAgainAndAWriteIsStillWaitedFor() throws Exception {
        HeldCalls held = metastore.hold("get_partitions|drop_table");
        try (Rig rig = Rig.onSystemClock(metastore, "impala: {dry-run: true}")) {
            rig.setPolicy("{version: 1, freshness: {rules: [{name: all, tables: 'risk.*', watch: none}]}}");
            abandon(rig, held, api -> api.send_get_partitions(DB, "ten", ALL));
            abandon(rig, held, api -> api.send_drop_table(DB, "other", false));
            try (AutoCloseable failing = metastore.on("getStatus", ScriptedMetastore.HANG_UP)) {
                rig.admin.awaitMetric("metastore_up", 0);
                assertThat(rig.admin.metric("partitions_in_flight")).isEqualTo(10);
            }

            rig.admin.awaitMetric("partitions_in_flight", 0);
            assertThat(rig.admin.metric("abandoned_calls")).isOne();
        }
    }

    @Test
    void noMoreAreWaitedForThanThereAreSlotsAndImpalaIsToldOfAWriteThatIsGivenUp() throws Exception {
        HeldCalls held = metastore.hold("drop_table");
        try (Rig rig = Rig.onSystemClock(metastore, "impala: {dry-run: true}\nlimits: {max-connections: 1}")) {
            rig.setPolicy("{version: 1, freshness: {rules: [{name: all, tables: 'risk.*', watch: none}]}}");
            abandon(rig, held, api -> api.send_drop_table(DB, "first", false));
            abandon(rig, held, api -> api.send_drop_table(DB, "second", false));

            rig.admin.awaitMetric("abandoned_calls", 1);
            eventually(() -> assertThat(rig.admin.get("/api/v1/statements").body())
                    .contains("INVALIDATE METADATA `risk`.`first`"));
        }
    }

    @Test
    void aClientThatOnlyClosesItsOutputStillGetsItsReplies() throws Exception {
        HeldCalls held = metastore.hold("get_all_databases");
        try (Rig rig = new Rig(metastore, "", "")) {
            Client client = rig.connect();
            client.api().send_get_all_databases();
            held.awaitArrivals(1);
            client.raw().send(Messages.call("get_all_tables", new ThriftHiveMetastore.get_all_tables_args(DB)));
            client.socket().shutdownOutput();
            rig.admin.awaitMetric("connections", 0);

            held.close();
            assertThat(client.api().recv_get_all_databases()).containsExactly(DB);
            assertThat(client.api().recv_get_all_tables()).containsExactly("ten");
        }
    }

    private static void abandon(Rig rig, HeldCalls held, Client.Call call) throws Exception {
        int before = held.arrivals();
        try (Client client = rig.connect()) {
            call.on(client.api());
            held.awaitArrivals(before + 1);
        }
        rig.admin.awaitMetric("connections", 0);
    }
}
