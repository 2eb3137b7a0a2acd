package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.testing.ScriptedMetastore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.AllocateTableWriteIdsRequest;
import org.apache.hadoop.hive.metastore.api.AllocateTableWriteIdsResponse;
import org.apache.hadoop.hive.metastore.api.CommitTxnRequest;
import org.apache.hadoop.hive.metastore.api.DropPartitionsExpr;
import org.apache.hadoop.hive.metastore.api.DropPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.DropPartitionsResult;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.RequestPartsSpec;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which statement a write to partitions causes. */
class PartitionWritesTest extends WithManualClock {
    private void watchWithPartitions(int count) throws Exception {
        store(table);
        for (int hour = 0; hour < count; hour++) {
            metastore.catalog.add_partition(partition("" + hour, "old" + hour));
        }
        impala.load(name);
        startGuard(NO_FILES);
    }

    /** The request is only for the guard to read: the metastore drops the first so many hours. */
    private void dropHours(int count, RequestPartsSpec spec) throws Exception {
        metastore.once("drop_partitions_req", call -> {
            for (int hour = 0; hour < count; hour++) {
                metastore.catalog.drop_partition(DB, name, List.of("d", "" + hour), false);
            }
            return new DropPartitionsResult();
        });
        rig.api().drop_partitions_req(new DropPartitionsRequest(DB, name, spec));
    }

    private static RequestPartsSpec selecting(int hours, boolean byName) {
        DropPartitionsExpr expression = new DropPartitionsExpr();
        expression.setExpr(new byte[] {1});
        return byName
                ? RequestPartsSpec.names(IntStream.range(0, hours)
                        .mapToObj(hour -> "day=d/hour=" + hour)
                        .toList())
                : RequestPartsSpec.exprs(List.of(expression));
    }

    /** The clock stands still, so after this round the table's next one waits, and what comes meanwhile is merged. */
    private void startRound() throws Exception {
        rig.api().add_partition(partition("first", "first"));
        eventually(() -> assertThat(impala.statements()).hasSize(1));
        eventually(() ->
                assertThat(rig.admin.json("/api/v1/statements").toString()).contains("first"));
    }

    @Test
    void aDropThatCommitsAndThenFailsToDeleteItsFilesIsRefreshed() throws Exception {
        watchWithPartitions(1);
        metastore.once("drop_partition", call -> {
            call.proceed();
            throw new MetaException("Unable to delete directory");
        });
        assertThatThrownBy(() -> rig.api().drop_partition(DB, name, List.of("d", "0"), true))
                .isInstanceOf(MetaException.class);
        eventually(
                () -> assertThat(impala.statements()).singleElement().asString().contains("REFRESH", "'0'"));
    }

    @ParameterizedTest
    @CsvSource({
        "day=d/hour=1, d, 1",
        "hour=1/day=d, d, 1",
        "hour=07%3A30/day=a%2Fb%25, a/b%, 07:30",
        "hour=1/extra=x/day=d, d, 1"
    })
    void aPartitionThatIsAddedAndDroppedByNameIsRefreshedAlone(String partition, String day, String hour)
            throws Exception {
        watch(NO_FILES);
        String expected = "REFRESH t PARTITION (day='" + day + "', hour='" + hour + "')";

        rig.api().append_partition_by_name(DB, name, partition);
        advanceUntil(() -> assertThat(impala.statements()).isNotEmpty());
        rig.api().drop_partition_by_name(DB, name, partition, false);
        advanceUntil(() -> assertThat(impala.statements()).hasSizeGreaterThan(1));

        assertThat(impala.statements()).containsExactly(expected, expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HOUR=0/Day=d", "h%6Fur=0/day=d", "/hour=0//day=d/"})
    void aNameMayBeSpeltInAnyWayThatTheMetastoreTakes(String partition) throws Exception {
        watchWithPartitions(1);

        dropHours(1, RequestPartsSpec.names(List.of(partition)));

        advanceUntil(() -> assertThat(impala.statements()).containsExactly(refreshOf(0)));
        awaitVisible();
    }

    @ParameterizedTest
    @ValueSource(strings = {"day=d", "day=d/day=e", "day=x/hour=0/DAY=d", "d/0"})
    void aNameThatDoesNotGiveEachKeyOneValueRefreshesTheTable(String partition) throws Exception {
        watchWithPartitions(1);

        dropHours(1, RequestPartsSpec.names(List.of(partition)));

        advanceUntil(() -> assertThat(impala.statements()).containsExactly("REFRESH t"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void droppedPartitionsDoNotReloadTheOthers(boolean byName) throws Exception {
        impala.version3 = true;
        watchWithPartitions(8);

        dropHours(7, selecting(7, byName));

        awaitVisible("day=d/hour=7:old7.avro");
        assertThat(impala.statements()).containsExactly("REFRESH t");
    }

    @Test
    void norDoTheyWhenOthersAreAddedAtTheSameTime() throws Exception {
        watchWithPartitions(7);
        startRound();

        dropHours(7, selecting(7, true));
        rig.api().add_partition(partition("new", "new"));
        rig.admin.awaitMetric("freshness_pending", 8);

        awaitVisible("day=d/hour=first:first.avro", "day=d/hour=new:new.avro");
        assertThat(impala.fullReloads).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPartitionThatIsDroppedAndAddedElsewhereIsReadFromThere(boolean byName) throws Exception {
        watchWithPartitions(7);
        startRound();

        dropHours(7, selecting(7, byName));
        rig.api().add_partition(partition("0", "moved"));
        rig.admin.awaitMetric("freshness_pending", byName ? 8 : 2);

        awaitVisible("day=d/hour=first:first.avro", "day=d/hour=0:moved.avro");
    }

    @Test
    void soIsOneThatIsAddedWhileImpalaIsBeingToldOfTheDrop() throws Exception {
        CountDownLatch added = new CountDownLatch(1);
        coordinator.close();
        coordinator = new Coordinator(0, (sql, options) -> {
            Callable<?> statement = impala.analyse(sql, options);
            return () -> {
                added.await();
                return statement.call();
            };
        });
        watchWithPartitions(7);
        dropHours(7, selecting(7, false));
        advanceUntil(() -> assertThat(impala.statements()).hasSize(1));

        List<Partition> moved = new ArrayList<>();
        for (int hour = 0; hour < 7; hour++) {
            moved.add(partition("" + hour, "moved" + hour));
        }
        rig.api().add_partitions(moved);
        added.countDown();

        advanceUntil(() -> assertThat(impala.files(name)).hasSize(7).allMatch(file -> file.contains("moved")));
    }

    @Test
    void aWriteThatTheMetastoreAppliesLongAfterItsConnectionWasLostIsRefreshed() throws Exception {
        watch(NO_FILES);
        metastore.once("add_partition", ScriptedMetastore.HANG_UP);
        Partition late = partition("1", "a");
        assertThatThrownBy(() -> rig.api().add_partition(late)).isInstanceOf(TTransportException.class);
        pass(Duration.ofMinutes(3));
        rig.admin.awaitMetric("freshness_pending", 0);

        metastore.catalog.add_partition(late);

        advanceUntil(Duration.ofMinutes(1), () -> assertThat(impala.files(name)).hasSize(1));
    }

    @Test
    void theCommitOfATransactionRefreshesTheTablesThatItWroteAlsoAfterARestart() throws Exception {
        table.putToParameters("transactional", "true");
        watchWithPartitions(1);
        metastore.on("allocate_table_write_ids", call -> new AllocateTableWriteIdsResponse(List.of()));
        metastore.on("commit_txn", call -> null);
        AllocateTableWriteIdsRequest allocation = new AllocateTableWriteIdsRequest(DB, name);
        allocation.setTxnIds(List.of(71L, 72L));
        rig.api().allocate_table_write_ids(allocation);
        rig.api().commit_txn(new CommitTxnRequest(7));
        rig.restart();
        pass(Duration.ofSeconds(1));
        assertThat(impala.statements()).isEmpty();

        roll("old0/delta.avro");
        rig.api().commit_txn(new CommitTxnRequest(72));

        awaitVisible("day=d/hour=0:old0.avro", "day=d/hour=0:delta.avro");
        assertThat(impala.statements()).containsExactly("REFRESH t");
    }
}
