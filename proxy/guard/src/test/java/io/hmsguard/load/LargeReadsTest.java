package io.hmsguard.load;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsData;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsObj;
import org.apache.hadoop.hive.metastore.api.CurrentNotificationEventId;
import org.apache.hadoop.hive.metastore.api.LongColumnStatsData;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.NotificationEvent;
import org.apache.hadoop.hive.metastore.api.NotificationEventRequest;
import org.apache.hadoop.hive.metastore.api.NotificationEventResponse;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionsByExprRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsStatsRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsStatsResult;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads that are too large in bytes, under a limit of 1MB: one over 512KB is split, into batches of 64KB. */
class LargeReadsTest extends WithBusyMetastore {
    private static final List<String> COLUMNS =
            IntStream.range(0, 20).mapToObj(i -> "c" + i).toList();
    private static final String EVENTS = "get_next_notification";

    private final List<Integer> replyBytes = new CopyOnWriteArrayList<>();
    private final NavigableMap<Long, NotificationEvent> log = new ConcurrentSkipListMap<>();

    LargeReadsTest() throws Exception {
        setLoad("max-bytes-in-flight: 1MB");
        rig.tap.inject((call, upstream) -> {
            byte[] reply = upstream.call(call.request());
            replyBytes.add(reply.length);
            return reply;
        });
        LongStream.rangeClosed(1, 500)
                .forEach(id -> log.put(id, new NotificationEvent(id, 0, "INSERT", "x".repeat(2000))));
        metastore.on(EVENTS, call -> {
            NotificationEventRequest request = call.args(ThriftHiveMetastore.get_next_notification_args.class)
                    .getRqst();
            return new NotificationEventResponse(log.tailMap(request.getLastEvent(), false).values().stream()
                    .limit(request.getMaxEvents() > 0 ? request.getMaxEvents() : Long.MAX_VALUE)
                    .toList());
        });
        metastore.on(
                "get_partitions_statistics_req",
                call ->
                        new PartitionsStatsResult(call
                                .args(ThriftHiveMetastore.get_partitions_statistics_req_args.class)
                                .getRequest()
                                .getPartNames()
                                .stream()
                                .distinct()
                                .collect(Collectors.toMap(name -> name, LargeReadsTest::statistics))));
    }

    private static List<ColumnStatisticsObj> statistics(String partition) {
        return COLUMNS.stream()
                .map(column -> new ColumnStatisticsObj(
                        column,
                        "bigint",
                        ColumnStatisticsData.longStats(new LongColumnStatsData(partition.hashCode(), 1))))
                .toList();
    }

    private void assertSplitExactly(Client.Call call) throws Exception {
        byte[] direct = rig.direct().replyTo(call);
        replyBytes.clear();

        assertThat(rig.connect().replyTo(call)).isEqualTo(direct);

        assertThat(Collections.max(replyBytes)).isLessThan(direct.length / 3);
        rig.admin.awaitMetric("bytes_in_flight", 0);
    }

    @Test
    void aListingWithinThePartitionLimitIsSplitIfItsPartitionsAreWide() throws Exception {
        SampleTable table = new SampleTable(DB, "stats", 1, 150, 1);
        metastore.catalog.create(table);
        for (Partition partition : metastore.catalog.get_partitions(DB, "stats", ALL)) {
            partition.putToParameters("COLUMN_STATS_ACCURATE", "x".repeat(5000));
        }

        assertSplitExactly(api -> api.get_partitions(DB, "stats", ALL));
        assertSplitExactly(api -> api.get_partitions_by_names(DB, "stats", Lists.reverse(table.partitionNames())));

        assertThat(rig.admin.awaitIncidents(2))
                .allSatisfy(incident -> assertThat(incident.get("outcome").asText() + " "
                                + incident.get("cause").asText())
                        .isEqualTo("paced large-reply"));
        assertThat(metastore.calls())
                .filteredOn(call -> call.method().equals("get_partitions"))
                .as("only the direct one")
                .hasSize(1);
    }

    @Test
    void anOrdinaryListingIsSampledOnceAndRunsWhole() throws Exception {
        setLoad("");

        rig.api().get_partitions(DB, "wide", ALL);
        metastore.forgetCalls();
        rig.api().get_partitions(DB, "wide", ALL);

        assertThat(metastore.methods()).containsExactly("get_partitions");
    }

    @Test
    void readsThatCannotBeSplitRunOneAtATime() throws Exception {
        HeldCalls held = metastore.hold("get_partitions_ps");
        metastore.on("get_partition_names_ps_req", ScriptedMetastore.UNKNOWN_METHOD);
        for (String user : List.of("ann", "bob")) {
            // Before Hive 4, versions differ on a maximum of zero.
            rig.as(user).send_get_partitions_ps(DB, "wide", List.of("", ""), (short) 0);
        }

        held.awaitArrivals(1);
        rig.admin.awaitMetric("calls_waiting", 1);
        assertThat(rig.api().get_partitions(DB, "ten", ALL)).hasSize(10);
    }

    @Test
    void statisticsAreSplitAndARepeatedNameComesOnce() throws Exception {
        List<String> names = new ArrayList<>(Metastores.WIDE.partitionNames());
        names.add(names.get(0));
        PartitionsStatsRequest request = new PartitionsStatsRequest(DB, "wide", COLUMNS, names);
        byte[] direct = rig.direct().replyTo(api -> api.get_partitions_statistics_req(request));

        byte[] split = rig.connect().replyTo(api -> api.get_partitions_statistics_req(request));

        assertThat(split).hasSameSizeAs(direct);
        assertThat(Messages.body(split, new ThriftHiveMetastore.get_partitions_statistics_req_result()))
                .isEqualTo(Messages.body(direct, new ThriftHiveMetastore.get_partitions_statistics_req_result()));
        assertThat(Collections.max(replyBytes)).isLessThan(direct.length / 10);
    }

    @Test
    void anErrorToABatchIsTheMetastoresOwn() throws Exception {
        metastore.on(
                "get_partitions_statistics_req", ScriptedMetastore.fails(new NoSuchObjectException("no such column")));
        Client.Call call = api -> api.get_partitions_statistics_req(
                new PartitionsStatsRequest(DB, "wide", COLUMNS, Metastores.WIDE.partitionNames()));

        assertThat(rig.connect().replyTo(call)).isEqualTo(rig.direct().replyTo(call));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, -1, 130, 500, 100_000})
    void eventsAreSplit(int max) throws Exception {
        NotificationEventRequest request = new NotificationEventRequest(7);
        request.setMaxEvents(max);

        assertSplitExactly(api -> api.get_next_notification(request));
    }

    @Test
    void anIdlePollOfEventsStaysOneCall() throws Exception {
        var api = rig.api();
        api.get_next_notification(new NotificationEventRequest(500));
        metastore.forgetCalls();

        assertThat(api.get_next_notification(new NotificationEventRequest(497)).getEvents())
                .hasSize(3);

        assertThat(metastore.methods()).containsExactly(EVENTS);
    }

    @Test
    void theMetastoresOwnMaximumOfEventsHolds() throws Exception {
        metastore.on("get_config_value", call -> "77");

        assertThat(rig.api()
                        .get_next_notification(new NotificationEventRequest(0))
                        .getEvents())
                .hasSize(77);
    }

    @ParameterizedTest
    @ValueSource(longs = {100, 1000})
    void aPurgeBetweenBatchesOfEventsIsAnErrorAndNotAGap(long purgedBelow) throws Exception {
        metastore.once("get_config_value", call -> {
            log.headMap(purgedBelow).clear();
            return call.proceed();
        });

        assertRefused(() -> rig.api().get_next_notification(new NotificationEventRequest(0)))
                .contains("purged");
    }

    @Test
    void onHive2LongReadsOfEventsRunWholeAndOneAtATime() throws Exception {
        metastore.withMethodsOf("2.3.10");
        metastore.on("get_current_notificationEventId", call -> new CurrentNotificationEventId(500));
        HeldCalls held = metastore.hold(EVENTS);
        List<ThriftHiveMetastore.Client> readers = List.of(rig.as("ann"), rig.as("bob"));
        for (var reader : readers) {
            reader.send_get_next_notification(new NotificationEventRequest(0));
        }
        rig.admin.awaitMetric("calls_waiting", 1);

        held.close();

        for (var reader : readers) {
            assertThat(reader.recv_get_next_notification().getEvents()).hasSize(500);
        }
        assertThat(held.arrivals()).isEqualTo(2);
    }

    @Test
    void expressionsThatCannotBeCountedCostAsMuchAsTheirTable() throws Exception {
        setLoad("max-bytes-in-flight: 20MB");
        for (Partition partition : metastore.catalog.get_partitions(DB, "wide", ALL)) {
            partition.putToParameters("COLUMN_STATS_ACCURATE", "x".repeat(9000));
        }
        metastore.withMethodsOf("3.1.3");
        HeldCalls held = metastore.hold("get_partitions_by_expr");

        for (String user : List.of("ann", "bob")) {
            rig.as(user).send_get_partitions_by_expr(new PartitionsByExprRequest(DB, "wide", ByteBuffer.allocate(10)));
        }

        rig.admin.awaitMetric("calls_waiting", 1);
        held.awaitArrivals(1);
    }

    @Test
    void aLargeReplyMakesTheSameRequestCostlyFromThenOn() throws Exception {
        metastore.on("get_all_tables", call -> Collections.nCopies(300, "x".repeat(1000)));
        ThriftHiveMetastore.Client first = rig.api();
        first.get_all_tables(DB);
        first.getStatus(); // The size is noted after the reply, but before the connection's next call.
        HeldCalls held = metastore.hold("get_all_tables");

        rig.as("ann").send_get_all_tables(DB);
        rig.as("bob").send_get_all_tables(DB);

        rig.admin.awaitMetric("calls_waiting", 1);
        held.awaitArrivals(1);
    }

    @Test
    void observingSplitsNothingAndRecordsWhatItWouldHave() throws Exception {
        setLoad("max-bytes-in-flight: 1MB, mode: observe");

        rig.api().get_next_notification(new NotificationEventRequest(0));
        rig.api().get_partitions(DB, "wide", ALL);

        assertThat(metastore.methods()).containsOnlyOnce(EVENTS, "get_partitions");
        assertThat(rig.admin.awaitIncidents(2))
                .map(incident -> incident.get("outcome").asText())
                .containsOnly("would-hold-back");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*", "a|b"})
    void tablesOfAnyNumberOfDatabasesAreReadAsAHugeCallWithNoProbe(String databases) throws Exception {
        metastore.on("getVersion", call -> "4.0.1");
        metastore.on("get_tables", call -> List.of("orders"));
        try (HeldCalls read = metastore.hold("get_tables")) {
            Future<List<String>> names = rig.inBackground(() -> rig.api().get_tables(databases, "*"));
            read.awaitArrivals(1);

            assertThat(rig.admin.metric("bytes_in_flight")).isGreaterThan(512 * 1024);
            read.letOnePass();
            assertThat(names.get()).containsExactly("orders");
        }
        assertThat(metastore.methods()).doesNotContain("get_table_meta");
    }

    @Test
    void tablesThatCannotBeListedInTimeAreReadWholeAsAHugeCall() throws Exception {
        metastore.on("getVersion", call -> "4.0.1");
        metastore.on("get_tables", call -> List.of("orders"));
        try (HeldCalls probe = metastore.hold("get_table_meta");
                HeldCalls read = metastore.hold("get_tables")) {
            Future<List<String>> names = rig.inBackground(() -> rig.api().get_tables(DB, "*"));
            probe.awaitArrivals(1);
            rig.clock.advance(Duration.ofSeconds(6));
            read.awaitArrivals(1);

            assertThat(rig.admin.metric("bytes_in_flight")).isGreaterThan(512 * 1024);
            read.letOnePass();
            assertThat(names.get()).containsExactly("orders");
        }
    }
}
