package io.hmsguard.load;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.AbortTxnRequest;
import org.apache.hadoop.hive.metastore.api.CheckLockRequest;
import org.apache.hadoop.hive.metastore.api.CommitTxnRequest;
import org.apache.hadoop.hive.metastore.api.HeartbeatRequest;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.junit.jupiter.api.Test;

class QueueingTest extends WithBusyMetastore {
    QueueingTest() throws Exception {}

    @Test
    void aRunawayJobWaitsWhileOthersGoOnAndItsWaitIsAnIncident() throws Exception {
        HeldCalls held = takeEverySeat();
        Future<List<String>> queued = rig.inBackground(() -> rig.as("hog").get_all_databases());
        rig.admin.awaitMetric("calls_waiting", 1);
        rig.clock.advance(Duration.ofSeconds(2));

        assertThat(rig.as("analyst").get_all_tables(DB)).contains("big");
        assertThat(held.arrivals()).isEqualTo(SEATS);

        held.close();
        assertThat(queued.get()).containsExactly(DB);
        JsonNode incident = rig.admin.awaitIncidents(1).get(0);
        assertThat(Stream.of("user", "outcome", "cause", "table")
                        .map(field -> incident.get(field).asText()))
                .containsExactly("hog", "held-back", "busy", "");
        assertThat(rig.admin.metric("calls_held_back_total{user=\"hog\",reason=\"seats\""))
                .isOne();
        assertThat(rig.admin.get("/incidents/" + incident.get("id").asText()).body())
                .contains("held back", "priority: high");
        assertThat(rig.admin.get("/").body()).contains("1 callers held back").doesNotContain("/table?");
    }

    @Test
    void aBriefWaitIsNoIncident() throws Exception {
        HeldCalls held = takeEverySeat();
        Future<List<String>> queued = rig.inBackground(() -> rig.as("analyst").get_all_tables(DB));
        rig.admin.awaitMetric("calls_waiting", 1);

        held.letOnePass();

        assertThat(queued.get()).isNotEmpty();
        assertThat(rig.admin.metric("wait_seconds_count{reason=\"seats\"")).isOne();
        assertThat(rig.admin.metric("calls_held_back_total")).isZero();
    }

    @Test
    void afterMaxWaitTheRefusalSaysWhoHoldsTheMetastoreAndTheConnectionGoesOn() throws Exception {
        setLoad("max-wait: 5s");
        HeldCalls held = takeEverySeat();
        var api = rig.as("hog");
        Future<String> refusal = rig.inBackground(() -> refusalOf(api::get_all_databases));
        rig.admin.awaitMetric("calls_waiting", 1);

        rig.clock.advance(Duration.ofSeconds(5));

        assertThat(refusal.get())
                .contains("refused get_all_databases", "has waited 5s", "held by hog at 127.0.0.1 (4 running");
        held.close();
        assertThat(api.get_all_databases()).containsExactly(DB);
        assertThat(held.arrivals()).isEqualTo(SEATS + 1);
    }

    @Test
    void aWriteThatIsRefusedAsBusyWasNeverSent() throws Exception {
        setLoad("max-wait: 500ms");
        HeldCalls held = metastore.hold("create_database");
        for (int i = 0; i < SEATS; i++) {
            rig.as("hog").send_create_database(new org.apache.hadoop.hive.metastore.api.Database());
        }
        held.awaitArrivals(SEATS);
        Future<String> refusal =
                rig.inBackground(() -> refusalOf(() -> rig.api().drop_table(DB, "ten", false)));
        rig.admin.awaitMetric("calls_waiting", 1);

        rig.clock.advance(Duration.ofMillis(500));

        assertThat(refusal.get()).contains("refused a change to risk.ten");
        assertThat(metastore.methods()).doesNotContain("drop_table");
    }

    @Test
    void locksHeartbeatsCommitsAndTokenCallsNeverWait() throws Exception {
        setLoad("max-rate: 4");
        takeEverySeat();
        metastore.on("lock|check_lock", call -> new LockResponse(1, LockState.ACQUIRED));
        metastore.on("heartbeat|unlock|commit_txn|abort_txn", call -> null);
        metastore.on("get_delegation_token", call -> "token");
        var api = rig.as("hog");

        assertThat(api.lock(new LockRequest(List.of(), "hog", "host")).getLockid())
                .isOne();
        api.check_lock(new CheckLockRequest(1));
        api.heartbeat(new HeartbeatRequest());
        api.unlock(new UnlockRequest(1));
        api.commit_txn(new CommitTxnRequest(1));
        api.abort_txn(new AbortTxnRequest(1));
        assertThat(api.get_delegation_token("hog", "yarn")).isEqualTo("token");
    }

    @Test
    void theCallOfAClientThatHasLeftIsDropped() throws Exception {
        HeldCalls held = takeEverySeat();
        try (Client leaving = rig.connect()) {
            leaving.api().send_get_all_tables(DB);
            rig.admin.awaitMetric("calls_waiting", 1);
        }

        held.close();

        rig.admin.awaitMetric("connections", SEATS);
        rig.admin.awaitMetric("calls_running", 0);
        assertThat(metastore.methods()).doesNotContain("get_all_tables");
    }

    @Test
    void waitingForASeatDoesNotFailAProbe() throws Exception {
        rig.setPartitions("probe-timeout: 100ms");
        HeldCalls held = takeEverySeat();
        Future<List<Partition>> listing = rig.inBackground(() -> rig.api().get_partitions(DB, "ten", Metastores.ALL));
        rig.admin.awaitMetric("calls_waiting", 1);
        rig.clock.advance(Duration.ofMillis(900));

        held.close();

        assertThat(listing.get()).hasSize(10);
    }

    @Test
    void aSlowMetastoreGetsFewerProbesNotMore() throws Exception {
        HeldCalls probes = metastore.hold("get_partition_names_ps");
        for (int round = 0; round < 3; round++) {
            List<Future<String>> refusals = IntStream.range(0, 8)
                    .mapToObj(i -> rig.inBackground(
                            () -> refusalOf(() -> rig.as("user" + i).get_partitions(DB, "big", Metastores.ALL))))
                    .toList();
            eventually(() -> {
                rig.clock.advance(Duration.ofSeconds(7));
                assertThat(refusals).allMatch(Future::isDone);
            });
            for (Future<String> refusal : refusals) {
                assertThat(refusal.get()).containsAnyOf("did not count them", "the metastore is busy");
            }
        }

        assertThat(probes.arrivals()).isEqualTo(SEATS);
        assertThat(rig.api().get_all_tables(DB)).as("other calls go on").isNotEmpty();
        probes.close();
        rig.admin.awaitMetric("calls_running", 0);
    }

    @Test
    void clientsThatStopReadingHoldNoSeatAndStillGetTheirReplies() throws Exception {
        List<String> names = Collections.nCopies(12_000, "x".repeat(1000));
        metastore.on("get_all_tables", call -> names);
        List<Client> stalled = new ArrayList<>();
        for (int i = 0; i < 2 * SEATS; i++) {
            stalled.add(rig.connect());
            stalled.get(i).api().send_get_all_tables(DB + i);
        }

        eventually(() -> {
            assertThat(metastore.methods()).hasSize(2 * SEATS);
            assertThat(rig.admin.metric("calls_running") + rig.admin.metric("bytes_in_flight"))
                    .isZero();
        });
        assertThat(rig.admin.metric("spool_bytes")).isPositive();
        assertThat(rig.api().get_partitions(DB, "wide", Metastores.ALL)).hasSize(1200);

        for (Client client : stalled) {
            assertThat(client.api().recv_get_all_tables()).isEqualTo(names);
        }
        rig.admin.awaitMetric("spool_bytes", 0);
    }

    @Test
    void withNoDiskLargeRequestsAndSlowClientsAreStillServed() throws Exception {
        String large = "x".repeat(12 << 20);
        metastore.on(
                "get_all_tables",
                call -> List.of(
                        call.args(ThriftHiveMetastore.get_all_tables_args.class).getDb_name()));
        try (Rig cramped = new Rig(metastore, "", "limits: {max-spool-size: 3MB}")) {
            var api = cramped.api();
            api.send_get_all_tables(large);
            eventually(() -> assertThat(metastore.methods()).contains("get_all_tables"));

            assertThat(api.recv_get_all_tables()).containsExactly(large);
            cramped.admin.awaitMetric("spool_bytes", 0);
        }
    }

    @Test
    void observingHoldsNothingBackAndRecordsWhatItWouldHave() throws Exception {
        rig.setPolicy("{version: 1, mode: observe}");
        HeldCalls held = takeEverySeat();
        Future<List<String>> fifth = rig.inBackground(() -> rig.as("hog").get_all_databases());
        held.awaitArrivals(SEATS + 1);
        rig.clock.advance(Duration.ofSeconds(2));

        held.close();

        assertThat(fifth.get()).containsExactly(DB);
        assertThat(rig.admin.awaitIncidents(1).get(0).get("outcome").asText()).isEqualTo("would-hold-back");
    }
}
