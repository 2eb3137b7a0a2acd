package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.ScriptedMetastore.UNKNOWN_METHOD;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedCall;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table is kept fresh as soon as it has been read, however long the others take. */
class ManyTablesTest extends WithRolledTable {
    private static final String TABLES = "get_table_req|get_table_objects_by_name_req";

    private final Semaphore turns = new Semaphore(0);

    @AfterEach
    void release() {
        turns.release(10_000);
    }

    private void createOthers(String prefix, int count) throws TException {
        for (int i = 0; i < count; i++) {
            metastore.catalog.create_table(draft(prefix + i));
        }
    }

    private static List<String> tablesIn(ScriptedCall call) throws TException {
        return call.method().equals("get_table_req")
                ? List.of(call.args(ThriftHiveMetastore.get_table_req_args.class)
                        .getReq()
                        .getTblName())
                : call.args(ThriftHiveMetastore.get_table_objects_by_name_req_args.class)
                        .getReq()
                        .getTblNames();
    }

    /** A read that does not ask for the test's table waits for a turn of its own. */
    private void stallOnOtherTables() {
        metastore.on(
                TABLES,
                call -> tablesIn(call).contains("t") || turns.tryAcquire(1, TimeUnit.MINUTES) ? call.proceed() : null);
    }

    private void start(String ruleKeys) throws Exception {
        rig = Rig.onSystemClock(metastore, impalaSetting());
        setRule(ruleKeys);
    }

    @Test
    void aPushedRollIsRefreshedBeforeTheOtherTablesAreRead() throws Exception {
        createOthers("a", 5_000);
        stallOnOtherTables();
        start("watch: push, " + ADD);

        String file = roll("t/h=5/1.avro");
        eventually(() -> assertThat(turns.hasQueuedThreads()).isTrue());
        assertThat(push(file).statusCode()).isEqualTo(503);

        turns.release();

        assertThat(push(file).body()).contains("\"accepted\":1");

        awaitStatements(refresh(5));
    }

    @Test
    void aWriteIsRefreshedByPartitionBeforeTheOtherTablesAreRead() throws Exception {
        createOthers("a", 5_000);
        stallOnOtherTables();
        start("watch: none");
        eventually(() -> assertThat(turns.hasQueuedThreads()).isTrue());

        rig.api().add_partition(partition("5", url("t/h=5")));
        rig.admin.awaitMetric("freshness_pending", 1);
        turns.release(2);

        awaitStatements(refresh(5));
    }

    @Test
    void aTableThatHasBeenReadIsPolledWhileOthersAreNot() throws Exception {
        createOthers("z", 5_000);
        stallOnOtherTables();
        start(ADD);
        eventually(this::assertSwept);

        roll("t/h=5/1.avro");

        awaitStatements(refresh(5));
    }

    @Test
    void afterARestartTheTablesThatRolledLastAreReadFirst() throws Exception {
        createOthers("a", 120);
        watch(ADD);
        rig.admin.awaitMetric("watched_tables", 121);
        roll("t/h=5/1.avro");
        awaitStatements(refresh(5));
        rig.admin.awaitMetric("freshness_pending", 0);
        rig.stop();
        stallOnOtherTables();

        roll("t/h=5/2.avro");
        rig.start();

        awaitStatements(refresh(5), refresh(5));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void tablesAreReadInBatchesOrElseOneByOne(boolean offersBatches) throws Exception {
        createOthers("a", 199);
        if (!offersBatches) {
            metastore.on("get_table_objects_by_name_req", UNKNOWN_METHOD);
        }

        start("watch: none");

        rig.admin.awaitMetric("watched_tables", 200);
        assertThat(callsTo("get_table_req")).isEqualTo(offersBatches ? 0 : 200);
    }
}
