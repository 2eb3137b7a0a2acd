package io.hmsguard.partition;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Gate;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_partition_names_ps_args;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;

/** What counting costs the metastore, and what happens when it fails. */
class ProbeTest {
    private static final String PROBE = "get_partition_names_ps";
    private static final String TOO_MANY = "it reads more than 10 partitions";
    private static final String ONE_DESK = "desk = \"desk000\"";

    @Test
    void aTableKnownToBeSmallPaysNoProbe() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            rig.api().get_partitions(DB, "small", ALL);
            rig.api().get_partitions_by_filter(DB, "small", ONE_DESK, ALL);

            assertThat(rig.upstreamMethods()).containsExactly(PROBE, "get_partitions", "get_partitions_by_filter");
        }
    }

    @Test
    void aQueryThatKeepsReturningWhatWasCountedPaysNoFurtherProbe() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 11")) {
            for (int i = 0; i < 4; i++) {
                rig.api().get_partitions_by_filter(DB, "big", ONE_DESK, ALL);
                rig.clock.advance(PartitionCountCache.LIFETIME.minusSeconds(1));
            }
            assertThat(rig.upstreamMethods()).containsOnlyOnce(PROBE, "get_num_partitions_by_filter");

            rig.catalog().append_partition(DB, "big", List.of("desk000", "one more"));
            rig.catalog().append_partition(DB, "big", List.of("desk000", "two more"));
            rig.api().get_partitions_by_filter(DB, "big", ONE_DESK, ALL);
            rig.clock.advance(Duration.ofSeconds(1));

            assertRefused(() -> rig.api().get_partitions_by_filter(DB, "big", ONE_DESK, ALL));
        }
    }

    @Test
    void manyQueriesOnOneTableEachPayOneProbe() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            var api = rig.api();
            for (int i = 0; i < 200; i++) {
                api.get_partitions_by_filter(DB, "big", "day = \"" + i % 100 + "\"", ALL);
            }

            assertThat(rig.upstreamMethods())
                    .filteredOn("get_num_partitions_by_filter"::equals)
                    .hasSize(100);
        }
    }

    @Test
    void aCallThatBoundsItselfPaysNoProbe() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            rig.api().get_partitions(DB, "big", (short) 10);

            assertThat(rig.upstreamMethods()).containsExactly("get_partitions");
        }
    }

    @Test
    void aRepeatedRefusalCostsNothingUntilTheMemoryExpires() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            for (int i = 0; i < 3; i++) {
                assertRefused(() -> rig.api().get_partitions(DB, "big", ALL));
            }
            assertThat(rig.upstreamMethods()).containsExactly(PROBE);

            rig.clock.advance(PartitionCountCache.LIFETIME);
            assertRefused(() -> rig.api().get_partitions(DB, "big", ALL));
            assertThat(rig.upstreamMethods()).containsExactly(PROBE, PROBE);
        }
    }

    @Test
    void callsThatArriveTogetherShareAProbeAndEachOtherUserAsksForOneName() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10");
                Gate gate = new Gate(rig.tap, PROBE)) {
            Future<String> leader = refusalInBackground(rig, "etl");
            gate.awaitArrivals(1);
            List<Future<String>> followers = Stream.of("etl", "analyst", "reports")
                    .map(user -> refusalInBackground(rig, user))
                    .toList();
            awaitCallsWaitingForAProbe(3);

            gate.letAllPass();

            assertThat(leader.get()).contains(TOO_MANY);
            for (Future<String> refusal : followers) {
                assertThat(refusal.get()).contains(TOO_MANY);
            }
            assertThat(namesAskedFor(rig)).containsExactly(11, 1, 1);
        }
    }

    @Test
    void aSharedCountExpiresForEveryoneAtOnce() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10");
                Gate gate = new Gate(rig.tap, PROBE)) {
            Future<String> follower = behindAHeldProbe(rig, gate, "big", () -> refusalOfBig(rig, "analyst"));
            gate.letOnePass();
            gate.awaitArrivals(2);
            rig.clock.advance(Duration.ofSeconds(2));
            gate.letAllPass();
            assertThat(follower.get()).contains(TOO_MANY);

            assertThat(refusalOfBig(rig, "analyst")).contains(TOO_MANY);
            assertThat(namesAskedFor(rig)).containsExactly(11, 1);

            rig.clock.advance(PartitionCountCache.LIFETIME.minusSeconds(2));
            assertThat(refusalOfBig(rig, "analyst")).contains(TOO_MANY);
            assertThat(namesAskedFor(rig)).containsExactly(11, 1, 11);
        }
    }

    @Test
    void aFollowerWhoCannotSeeTheTableGetsTheMetastoresOwnAnswer() throws Exception {
        String table = Metastores.ELEVEN.name();
        try (Rig rig = Rig.scripted("max-partitions: 10");
                Gate gate = new Gate(rig.tap, PROBE)) {
            Future<List<Partition>> follower =
                    behindAHeldProbe(rig, gate, table, () -> rig.as("guest").get_partitions(DB, table, ALL));
            gate.letOnePass();
            gate.awaitArrivals(2);

            // Stands for any error that the metastore gives this user and did not give the first.
            rig.direct().api().drop_table(DB, table, false);
            gate.letAllPass();

            assertThat(follower.get()).isEmpty();
            assertThat(rig.upstreamMethods()).endsWith(PROBE, "get_partitions");
        }
    }

    @Test
    void aFollowerConfirmsForItselfThatATableIsSmall() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10");
                Gate gate = new Gate(rig.tap, PROBE)) {
            Future<List<Partition>> follower =
                    behindAHeldProbe(rig, gate, "small", () -> rig.as("analyst").get_partitions(DB, "small", ALL));

            gate.letAllPass();

            assertThat(follower.get()).hasSize(3);
            assertThat(namesAskedFor(rig)).containsExactly(11, 11);
        }
    }

    @Test
    void aFilteredFollowerIsJudgedByItsFilter() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10");
                Gate gate = new Gate(rig.tap, PROBE)) {
            Future<List<Partition>> follower = behindAHeldProbe(
                    rig, gate, "big", () -> rig.as("analyst").get_partitions_by_filter(DB, "big", ONE_DESK, ALL));

            gate.letAllPass();

            assertThat(follower.get()).hasSize(10);
            assertThat(namesAskedFor(rig)).containsExactly(11);
        }
    }

    @Test
    void oneUsersEqualFiltersThatArriveTogetherShareACount() throws Exception {
        String count = "get_num_partitions_by_filter";
        try (Rig rig = Rig.scripted("max-partitions: 10");
                Gate gate = new Gate(rig.tap, count)) {
            List<Future<List<Partition>>> listings = Stream.of("etl", "etl", "etl", "analyst")
                    .map(user ->
                            rig.inBackground(() -> rig.as(user).get_partitions_by_filter(DB, "big", ONE_DESK, ALL)))
                    .toList();
            gate.awaitArrivals(2);
            awaitCallsWaitingForAProbe(2);

            gate.letAllPass();

            for (Future<List<Partition>> listing : listings) {
                assertThat(listing.get()).hasSize(10);
            }
            assertThat(rig.upstreamMethods()).filteredOn(count::equals).hasSize(2);
        }
    }

    @Test
    void aCallWhoseLeaderIsStuckProbesForItselfWithAllItsTime() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10, probe-timeout: 10s");
                Gate gate = new Gate(rig.tap, PROBE)) {
            Future<String> stuck = refusalInBackground(rig, "etl");
            gate.awaitArrivals(1);
            Future<String> second = refusalInBackground(rig, "etl");
            awaitCallsWaitingForAProbe(1);

            rig.clock.advance(Duration.ofSeconds(5));
            gate.awaitArrivals(2);
            rig.clock.advance(Duration.ofSeconds(9));

            assertThat(stuck.get()).contains("did not count them within 10s");
            gate.letAllPass();
            assertThat(second.get()).contains(TOO_MANY);
        }
    }

    private static Future<String> refusalInBackground(Rig rig, String user) {
        return rig.inBackground(() -> refusalOfBig(rig, user));
    }

    private static String refusalOfBig(Rig rig, String user) {
        return refusalOf(() -> rig.as(user).get_partitions(DB, "big", ALL));
    }

    /** Starts the call while another user's probe of the table is held at the gate. */
    @SuppressWarnings("FutureReturnValueIgnored") // how the leader fares does not matter
    private static <T> Future<T> behindAHeldProbe(Rig rig, Gate gate, String table, Callable<T> call) {
        rig.inBackground(() -> rig.as("etl").get_partitions(DB, table, ALL));
        gate.awaitArrivals(1);
        Future<T> follower = rig.inBackground(call);
        awaitCallsWaitingForAProbe(1);
        return follower;
    }

    /** The maximum of each probe for names. */
    private static List<Integer> namesAskedFor(Rig rig) throws TException {
        List<Integer> maxima = new ArrayList<>();
        for (Tap.Seen call : rig.upstreamCalls()) {
            if (call.method().equals(PROBE)) {
                maxima.add((int) Messages.body(call.request(), new get_partition_names_ps_args())
                        .getMax_parts());
            }
        }
        return maxima;
    }

    /** Such a call shows nowhere but in its thread's stack. */
    private static void awaitCallsWaitingForAProbe(int count) {
        eventually(() -> assertThat(Thread.getAllStackTraces().values().stream().flatMap(Arrays::stream))
                .filteredOn(frame -> frame.getClassName().equals(SharedProbes.class.getName()))
                .hasSize(count));
    }

    @Test
    void probesRunOnTheCallersOwnConnection() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            rig.as("etl").get_partitions_by_filter(DB, "big", ONE_DESK, ALL);

            assertThat(rig.upstreamMethods())
                    .containsExactly("set_ugi", PROBE, "get_num_partitions_by_filter", "get_partitions_by_filter");
            assertThat(rig.upstreamCalls().stream().map(Tap.Seen::connection).distinct())
                    .hasSize(1);
        }
    }

    @Test
    void aProbeThatTimesOutRefusesAndItsLateReplyReachesNobody() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10, probe-timeout: 2s");
                Gate gate = new Gate(rig.tap, PROBE)) {
            var api = rig.as("etl");
            api.setMetaConf("metastore.try.direct.sql", "true");
            Future<String> refusal = rig.inBackground(() -> refusalOf(() -> api.get_partitions(DB, "small", ALL)));
            gate.awaitArrivals(1);

            rig.clock.advance(Duration.ofSeconds(3));

            assertThat(refusal.get()).contains("did not count them within 2s");
            gate.letAllPass();
            rig.tap.forget();
            assertThat(api.get_partition_names_ps(DB, "big", List.of("desk004"), (short) 1))
                    .singleElement()
                    .asString()
                    .contains("desk004");
            assertThat(rig.upstreamMethods()).as("the session is set up again").startsWith("set_ugi", "setMetaConf");
            rig.admin.awaitMetric("probe_seconds_count{result=\"timed_out\"", 1);
        }
    }

    @Test
    void aProbeThatTimesOutCanForwardInstead() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10, on-probe-failure: forward, max-in-flight: unlimited");
                Gate gate = new Gate(rig.tap, PROBE)) {
            Future<List<Partition>> listing = rig.inBackground(() -> rig.api().get_partitions(DB, "big", ALL));
            gate.awaitArrivals(1);

            rig.clock.advance(Duration.ofSeconds(6));

            assertThat(listing.get()).hasSize(50);
            assertThat(rig.admin.awaitIncidents(1).get(0).get("cause").asText()).isEqualTo("probe-failed");
        }
    }

    @Test
    void aProbeThatBreaksIsAFailureNotAnAnswer() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            TApplicationException broken = new TApplicationException(TApplicationException.INTERNAL_ERROR, "broken");
            rig.tap.inject((call, metastore) -> call.method().equals(PROBE)
                    ? Messages.reply(call.request(), TMessageType.EXCEPTION, broken::write)
                    : metastore.call(call.request()));

            assertRefused(() -> rig.api().get_partitions(DB, "small", ALL)).contains("cannot tell");

            rig.tap.inject(Tap.NO_FAULT);
            assertThat(rig.api().get_partitions(DB, "small", ALL)).hasSize(3);
        }
    }

    @Test
    void aMetastoreThatDiesDuringAProbeIsALostConnection() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            rig.tap.inject((call, metastore) -> {
                if (call.method().equals(PROBE)) {
                    rig.tap.server().close();
                    throw new IOException("down");
                }
                return metastore.call(call.request());
            });

            assertThatThrownBy(() -> rig.api().get_partitions(DB, "big", ALL)).isInstanceOf(TTransportException.class);
            eventually(() -> assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(503));
            assertThat(rig.admin.get("/healthz").statusCode()).isEqualTo(200);
            assertThat(rig.admin.incidents()).isEmpty();
        }
    }
}
