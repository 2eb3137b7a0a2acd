package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.FireEventRequest;
import org.apache.hadoop.hive.metastore.api.FireEventRequestData;
import org.apache.hadoop.hive.metastore.api.InsertEventRequestData;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that pass through the guard. No files are watched, so each statement is the write's own. */
class WritesIT extends WithImpala {
    private static final String NO_FILES = "watch: none";

    @Test
    void aTableThatIsCreatedRenamedAndDroppedIsInvalidatedByName() throws Exception {
        rig = Rig.onSystemClock(impalaSetting());
        rig.setPolicy(policy(NO_FILES));
        ThriftHiveMetastore.Client api = rig.as("ann");

        api.create_table(table);
        eventually(() -> assertThat(impala.knows(name)).isTrue());
        table.setTableName(name + "2");
        api.alter_table(DB, name, table);
        eventually(() -> assertThat(List.of(impala.knows(name), impala.knows(name + "2")))
                .containsExactly(false, true));
        api.drop_table(DB, name + "2", false);
        eventually(() -> assertThat(impala.knows(name + "2")).isFalse());

        assertThat(impala.statements()).hasSize(4).containsOnly("INVALIDATE METADATA t");
    }

    @Test
    void eachPartitionWriteRefreshesThatPartition() throws Exception {
        watch(NO_FILES);
        ThriftHiveMetastore.Client api = rig.as("ann");

        api.add_partition(partition("1", "a"));
        awaitVisible("day=d/hour=1:a.avro");
        api.alter_partition(DB, name, partition("1", "b"));
        awaitVisible("day=d/hour=1:b.avro");
        roll("b/inserted.avro");
        FireEventRequest insert =
                new FireEventRequest(true, FireEventRequestData.insertData(new InsertEventRequestData(List.of())));
        insert.setDbName(DB);
        insert.setTableName(name);
        insert.setPartitionVals(List.of("d", "1"));
        api.fire_listener_event(insert);
        awaitVisible("day=d/hour=1:b.avro", "day=d/hour=1:inserted.avro");
        api.drop_partition_by_name(DB, name, "day=d/hour=1", false);
        awaitVisible();

        assertThat(impala.statements()).hasSize(4).containsOnly("REFRESH t PARTITION (day='d', hour='1')");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void manyPartitionsMakeOneStatementThatAlsoMovesKnownOnes(boolean onImpala3) throws Exception {
        impala.version3 = onImpala3;
        watch(NO_FILES);
        List<Partition> added = new ArrayList<>();
        List<Partition> moved = new ArrayList<>();
        for (int hour = 0; hour < 8; hour++) {
            added.add(partition("" + hour, "old" + hour));
            moved.add(partition("" + hour, "new" + hour));
        }

        rig.api().add_partitions(added);
        eventually(() -> assertThat(impala.files(name)).hasSize(8));
        rig.api().alter_partitions(DB, name, moved);

        eventually(() -> assertThat(impala.files(name)).hasSize(8).allMatch(file -> file.contains("new")));
        assertThat(impala.statements())
                .isEqualTo(
                        onImpala3
                                ? List.of("REFRESH t", "REFRESH t", "INVALIDATE METADATA t")
                                : List.of("REFRESH t", "REFRESH t"));
    }

    @Test
    void aFailedWriteImpalasOwnAndOneToAnotherTableCauseNothing() throws Exception {
        watch(NO_FILES);
        String other = AvroTables.store(AvroTables.draft());

        assertThatThrownBy(() -> rig.api().create_table(table)).isInstanceOf(AlreadyExistsException.class);
        rig.as("impala").add_partition(partition("1", "a"));
        table.getSd().addToCols(new FieldSchema("by_impala", "int", null));
        rig.as("impala").alter_table(DB, name, table);
        AvroTables.setParameter(rig.api(), other, "touched", "yes");
        rig.api().add_partition(partition("2", "b"));

        awaitVisible("day=d/hour=2:b.avro");
        assertThat(impala.statements()).containsExactly("REFRESH t PARTITION (day='d', hour='2')");
    }

    @Test
    void aWriteWhoseReplyIsLostCounts() throws Exception {
        watch(NO_FILES);
        rig.tap.inject((call, metastore) -> {
            byte[] reply = metastore.call(call.request());
            if (call.method().equals("add_partition")) {
                throw new IOException("lost");
            }
            return reply;
        });

        assertThatThrownBy(() -> rig.api().add_partition(partition("1", "a"))).isInstanceOf(TTransportException.class);

        awaitVisible("day=d/hour=1:a.avro");
    }
}
