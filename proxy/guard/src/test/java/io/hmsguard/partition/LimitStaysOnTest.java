package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.TEN;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Refusals.refusalOf;
import static io.hmsguard.testing.ScriptedMetastore.fails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionsByExprRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsByExprResult;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_partitions_by_expr_args;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No reply or error of the metastore, and no kind of call, switches the limit off. */
class LimitStaysOnTest {
    private static final String PROBE = "get_partition_names_ps";
    private static final String NARROW = "desk = 'desk001'";
    private static final String WIDE = "desk > ''";

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TEN, BIG);

    @AutoClose
    private final Rig rig = new Rig(metastore, "max-partitions: 10", "");

    LimitStaysOnTest() throws Exception {}

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void whatAFilterHookHidesFromOneUserLetsNoOtherUsersScanPass(int visible) throws Exception {
        metastore.on(
                PROBE, call -> call.user().equals("eve") ? BIG.partitionNames().subList(0, visible) : call.proceed());
        rig.connect().replyTo(api -> {
            api.set_ugi("eve", List.of());
            api.get_partitions(DB, "big", ALL);
        });

        assertRefused(() -> rig.as("bob").get_partitions(DB, "big", ALL));
        assertRefused(() -> rig.as("cat").get_partitions_by_filter(DB, "big", WIDE, ALL));
        assertRefused(() -> rig.as("dan").get_partitions_by_names(DB, "big", BIG.partitionNames()));
    }

    @Test
    void anEmptyListingOfNamesIsCheckedByACount() throws Exception {
        metastore.catalog.create(SampleTable.of("empty", 0, 0));
        metastore.on(PROBE, call -> List.of());
        assertRefused(() -> rig.api().get_partitions(DB, "big", ALL)).contains("more than 10 partitions");
        assertThat(rig.api().get_partitions(DB, "empty", ALL)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "javax.jdo.JDOFatalInternalException: Unexpected exception caught.",
                "java.lang.OutOfMemoryError: Java heap space",
                "java.lang.NullPointerException",
                "java.sql.SQLException: Access denied for user 'hive'",
                "Failed to run the query for: Error parsing partition filter",
                ""
            })
    void anErrorThatIsNotKnownToBlameTheCallIsAFailedProbe(String text) throws Exception {
        metastore.once("get_num_partitions_by_filter", fails(new MetaException(text)));
        assertRefused(() -> rig.api().get_partitions_by_filter(DB, "big", WIDE, ALL))
                .contains("cannot tell");
        metastore.once(PROBE, fails(new MetaException(text)));
        assertRefused(() -> rig.as("ana").get_partitions(DB, "big", ALL))
                .contains("cannot tell", text.replace("Exception", "exception"));

        assertThat(rig.tap.partitionsServed()).isZero();
        assertThat(rig.admin.awaitIncidents(2))
                .allMatch(it -> it.get("cause").asText().equals("probe-failed"));
    }

    @Test
    void aDatabaseFailureThatIsCalledNotFoundIsAFailedProbe() throws Exception {
        metastore.once(PROBE, fails(new NoSuchObjectException("risk: JDODataStoreException: connection closed")));
        assertRefused(() -> rig.api().get_partitions(DB, "big", ALL)).contains("cannot tell");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "java.security.AccessControlException: Permission denied: user=ana, access=READ",
                "Permission denied: user [ana] does not have [SELECT] privilege on [risk/big]"
            })
    void aUserWhoIsDeniedGetsTheMetastoresOwnError(String text) throws Exception {
        metastore.on("get_partition.*", fails(new MetaException(text)));
        assertThatThrownBy(() -> rig.as("ana").get_partitions(DB, "big", ALL)).hasMessage(text);
    }

    /** Its expressions are filters, as text. */
    private void actAsHive3() throws Exception {
        metastore.on("get_partitions_by_expr", call -> {
            PartitionsByExprRequest request =
                    call.args(get_partitions_by_expr_args.class).getReq();
            String filter = new String(request.getExpr(), UTF_8);
            return new PartitionsByExprResult(
                    metastore.catalog.get_partitions_by_filter(DB, request.getTblName(), filter, ALL), false);
        });
        metastore.withMethodsOf("3.1.3");
    }

    private List<Partition> byExpression(String user, String table, String filter) throws Exception {
        return rig.as(user)
                .get_partitions_by_expr(new PartitionsByExprRequest(DB, table, ByteBuffer.wrap(filter.getBytes(UTF_8))))
                .getPartitions();
    }

    @Test
    void expressionsThatCannotBeCountedRunOneAtATimeAndNarrowOnesPass() throws Exception {
        actAsHive3();
        HeldCalls held = metastore.hold("get_partitions_by_expr");
        Future<List<Partition>> first = rig.inBackground(() -> byExpression("ana", "big", WIDE));
        held.awaitArrivals(1);
        Future<String> same = rig.inBackground(() -> refusalOf(() -> byExpression("bob", "big", WIDE)));
        Future<List<Partition>> narrow = rig.inBackground(() -> byExpression("cat", "big", NARROW));
        rig.admin.awaitMetric("calls_waiting", 2);
        Future<List<Partition>> ofSmallTable = rig.inBackground(() -> byExpression("dan", "ten", WIDE));
        held.awaitArrivals(2);
        rig.clock.advance(Duration.ofMinutes(1));
        held.close();

        assertThat(first.get()).hasSize(50);
        assertThat(same.get()).contains("more than 10 partitions");
        assertThat(narrow.get()).hasSize(10);
        assertThat(ofSmallTable.get()).hasSize(10);
        assertThat(held.arrivals()).isEqualTo(3);
    }

    @Test
    void anExpressionThatReturnedTooManyIsRefusedUntilPartitionsGoOrTheLimitRises() throws Exception {
        actAsHive3();
        String twenty = "desk < 'desk002'";
        assertThat(byExpression("ana", "big", twenty)).hasSize(20);
        rig.clock.advance(Duration.ofHours(12));
        assertRefused(() -> byExpression("bob", "big", twenty)).contains("more than 10 partitions");
        rig.setPartitions("max-partitions: 20");
        assertThat(byExpression("bob", "big", twenty)).hasSize(20);

        rig.setPartitions("max-partitions: 19");
        rig.api().drop_partition(DB, "big", BIG.values(0), false);
        assertThat(byExpression("bob", "big", twenty)).hasSize(19);
    }

    @Test
    void observingHoldsNoExpressionBack() throws Exception {
        actAsHive3();
        rig.setPolicy("{version: 1, mode: observe, partitions: {max-partitions: 10}}");
        HeldCalls held = metastore.hold("get_partitions_by_expr");
        var both = List.of(
                rig.inBackground(() -> byExpression("ana", "big", WIDE)),
                rig.inBackground(() -> byExpression("bob", "big", WIDE)));
        held.awaitArrivals(2);
        held.close();
        for (Future<List<Partition>> listing : both) {
            assertThat(listing.get()).hasSize(50);
        }
    }

    @Test
    void anExchangeTakesAShareOfWhatItMoves() throws Exception {
        SampleTable large = new SampleTable(DB, "large", 2, 1100, 1);
        metastore.catalog.create(large);
        rig.setPartitions("max-in-flight: 4000");
        metastore.on("exchange_partitions", call -> List.of());
        metastore.on("exchange_partition", call -> large.toPartition(large.values(0), rig.path("")));
        HeldCalls held = metastore.hold("exchange_partitions?");

        rig.api().send_exchange_partitions(Map.of("desk", "desk000"), DB, "large", DB, "other");
        held.awaitArrivals(1);
        rig.api().send_exchange_partition(Map.of("day", SampleTable.day(1)), DB, "large", DB, "other");
        held.awaitArrivals(2);
        rig.admin.awaitMetric("partitions_in_flight", 1102);
    }

    @Test
    void aChangeOfColumnsThatCannotBeCheckedTakesAShare() throws Exception {
        Table table = metastore.catalog.table(DB, "big");
        metastore.once("get_table_req", fails(new MetaException("javax.jdo.JDOFatalInternalException")));
        HeldCalls held = metastore.hold("alter_table");
        rig.api().send_alter_table(DB, "big", table);
        held.awaitArrivals(1);
        rig.admin.awaitMetric("partitions_in_flight", 50);
    }
}
