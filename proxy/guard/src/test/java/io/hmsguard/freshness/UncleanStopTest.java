package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.testing.HeldCalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.hadoop.hive.metastore.api.AllocateTableWriteIdsRequest;
import org.apache.hadoop.hive.metastore.api.AllocateTableWriteIdsResponse;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;

/** A guard that stops without having stored all that it knows. */
class UncleanStopTest extends WithManualClock {
    @Test
    void aCleanRestartRefreshesNothing() throws Exception {
        watch(NO_FILES);
        rig.api().add_partition(partition("1", "a"));
        awaitVisible("day=d/hour=1:a.avro");
        eventually(() ->
                assertThat(rig.admin.json("/api/v1/statements").toString()).contains("REFRESH"));

        rig.restart();

        pass(Duration.ofHours(2));
        assertThat(impala.statements()).containsExactly(refreshOf(1));
    }

    @Test
    void aWriteThatCouldNotBeStoredBeforeTheStopIsRefreshed() throws Exception {
        store(table);
        metastore.catalog.add_partition(partition("1", "a"));
        impala.load(name);
        startGuard(NO_FILES);

        try (AutoCloseable locked = rig.lockStore()) {
            rig.api().alter_partition(DB, name, partition("1", "b"));
            rig.stop();
        }
        rig.start();

        awaitVisible("day=d/hour=1:b.avro");
    }

    @Test
    void soIsOneThroughAGuardThatNeverReachedItsStore() throws Exception {
        watch(NO_FILES);
        rig.stop();

        try (AutoCloseable locked = rig.lockStore()) {
            rig.start();
            rig.api().add_partition(partition("1", "a"));
            rig.stop();
        }
        rig.start();

        awaitVisible("day=d/hour=1:a.avro");
    }

    @Test
    void everyTableIsRefreshedIfMoreWaitedForTheStoreThanFitsInMemory() throws Exception {
        watch(NO_FILES);
        rig.stop();
        metastore.on("allocate_table_write_ids", call -> new AllocateTableWriteIdsResponse(List.of()));
        AllocateTableWriteIdsRequest flood = new AllocateTableWriteIdsRequest(DB, name);
        flood.setTxnIds(LongStream.rangeClosed(0, 40_000).boxed().toList());

        try (AutoCloseable locked = rig.lockStore()) {
            rig.start();
            rig.api().allocate_table_write_ids(flood);
        }

        advanceUntil(() -> assertThat(impala.statements()).containsExactly("REFRESH t"));
    }

    @Test
    void aNewWriteDoesNotWaitUntilEveryTableHasBeenRefreshed() throws Exception {
        CountDownLatch slow = new CountDownLatch(1);
        coordinator.close();
        coordinator = new Coordinator(
                0,
                (sql, options) -> sql.contains(name + "`")
                        ? impala.analyse(sql, options)
                        : () -> {
                            slow.await();
                            return sql;
                        });
        for (int i = 0; i < 40; i++) {
            store(HourlyTable.draft(DB, name + i, "file:" + folder.resolve("other" + i), ""));
        }
        watch(NO_FILES);
        try (AutoCloseable locked = rig.lockStore()) {
            rig.api().add_partition(partition("1", "a"));
            rig.stop();
        }
        rig.start();
        eventually(() -> assertThat(coordinator.openOperations()).isGreaterThanOrEqualTo(8));

        rig.api().add_partition(partition("2", "b"));

        awaitVisible("day=d/hour=1:a.avro", "day=d/hour=2:b.avro");
        slow.countDown();
        advanceUntil(
                () -> assertThat(rig.admin.metric("impala_statements_total")).isGreaterThan(40));
        rig.admin.awaitMetric("freshness_pending", 0);
    }

    @Test
    void aWriteThatIsUnderWayAtTheStopAndAppliedMinutesAfterTheRestartIsRefreshed() throws Exception {
        watch(NO_FILES);
        HeldCalls held = metastore.hold("add_partition");
        Future<?> write = rig.inBackground(() -> rig.api().add_partition(partition("1", "a")));
        held.awaitArrivals(1);

        rig.restart();
        assertThatThrownBy(write::get).hasCauseInstanceOf(TTransportException.class);
        advanceUntil(() -> assertThat(impala.statements()).isNotEmpty());
        pass(Duration.ofMinutes(3));
        rig.admin.awaitMetric("freshness_pending", 0);
        held.close();
        eventually(() -> assertThat(partitions()).hasSize(1));

        advanceUntil(Duration.ofMinutes(1), () -> assertThat(impala.files(name)).hasSize(1));
    }
}
