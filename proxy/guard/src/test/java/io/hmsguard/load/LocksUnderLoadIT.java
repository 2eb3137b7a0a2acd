package io.hmsguard.load;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Iceberg;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.CheckLockRequest;
import org.apache.hadoop.hive.metastore.api.CommitTxnRequest;
import org.apache.hadoop.hive.metastore.api.DataOperationType;
import org.apache.hadoop.hive.metastore.api.HeartbeatRequest;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.OpenTxnRequest;
import org.apache.hadoop.hive.metastore.api.TxnInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Work that holds locks on a real metastore, while a job of the same user keeps every seat taken. */
@Tag("engines")
class LocksUnderLoadIT {
    private static final int JOB_CONNECTIONS = 18;

    @AutoClose
    private final Rig rig = Rig.onSystemClock("");

    private final AtomicBoolean stop = new AtomicBoolean();
    private final List<Future<?>> job = new ArrayList<>();
    private final String user = System.getProperty("user.name");

    LocksUnderLoadIT() throws Exception {}

    private void startJob() throws Exception {
        for (int i = 0; i < JOB_CONNECTIONS; i++) {
            short partitions = (short) (60 + i);
            var api = rig.as(user);
            job.add(rig.inBackground(() -> {
                while (!stop.get()) {
                    api.get_partitions(DB, Metastores.WIDE.name(), partitions);
                }
                return null;
            }));
        }
        assertJobIsQueueing();
    }

    private void assertJobIsQueueing() {
        eventually(() -> assertThat(rig.admin.metric("calls_waiting")).isGreaterThan(3));
    }

    @AfterEach
    void stopJob() throws Exception {
        stop.set(true);
        for (Future<?> connection : job) {
            connection.get();
        }
    }

    @Test
    void concurrentIcebergCommitsAllFinish() throws Exception {
        String table = DB + ".iceberg_under_load";
        try (Iceberg iceberg = new Iceberg()) {
            iceberg.create(table, rig.port());
            startJob();

            List<String> committed = iceberg.appendInOneJob(table, 2, 3, rig.port());

            assertJobIsQueueing();
            assertThat(iceberg.files(table, rig.port())).hasSize(6).containsExactlyInAnyOrderElementsOf(committed);
        }
        rig.direct().api().drop_table(DB, "iceberg_under_load", false);
    }

    @Test
    void hiveTransactionsThatWaitForEachOthersLocksAllCommit() throws Exception {
        SampleTable table = Metastores.newTable(1, 1);
        startJob();

        List<Future<Long>> transactions = IntStream.range(0, 6)
                .mapToObj(i -> rig.inBackground(() -> addPartitionUnderLock(table, i + 1)))
                .toList();

        List<Long> ids = new ArrayList<>();
        for (Future<Long> transaction : transactions) {
            ids.add(transaction.get());
        }
        assertJobIsQueueing();
        var direct = rig.direct().api();
        assertThat(direct.get_partition_names(DB, table.name(), Metastores.ALL)).hasSize(7);
        assertThat(direct.get_open_txns_info().getOpen_txns())
                .map(TxnInfo::getId)
                .doesNotContainAnyElementsOf(ids);
    }

    private long addPartitionUnderLock(SampleTable table, int day) throws Exception {
        var api = rig.as(user);
        long id =
                api.open_txns(new OpenTxnRequest(1, user, "host")).getTxn_ids().get(0);
        LockComponent exclusive = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, DB);
        exclusive.setTablename(table.name());
        exclusive.setOperationType(DataOperationType.NO_TXN);
        LockRequest request = new LockRequest(List.of(exclusive), user, "host");
        request.setTxnid(id);
        long lock = api.lock(request).getLockid();
        eventually(() -> assertThat(api.check_lock(new CheckLockRequest(lock)).getState())
                .isEqualTo(LockState.ACQUIRED));
        api.append_partition(DB, table.name(), List.of("desk000", SampleTable.day(day)));
        HeartbeatRequest heartbeat = new HeartbeatRequest();
        heartbeat.setTxnid(id);
        api.heartbeat(heartbeat);
        api.commit_txn(new CommitTxnRequest(id));
        return id;
    }
}
