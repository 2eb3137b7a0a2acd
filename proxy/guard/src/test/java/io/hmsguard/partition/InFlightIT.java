package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import org.apache.hadoop.hive.metastore.api.DropPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.RequestPartsSpec;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;

/** DDL that a real metastore carries out while the pool is full. */
class InFlightIT extends WithFullPool {
    @Override
    Rig newRig(String partitions, String settings) throws Exception {
        return new Rig(Metastores.hive4(), partitions, settings);
    }

    @Test
    void aNewLastColumnDoesNotWaitOnHive4() throws Exception {
        Table table = rig.api().get_table_req(new GetTableRequest(DB, "wide")).getTable();
        table.getSd().addToCols(new FieldSchema("last", "a type that leaves the shared table as it is", null));

        assertThatThrownBy(() -> rig.api().alter_table(DB, "wide", table)).hasMessageContaining("Invalid column");
    }

    @Test
    void otherDdlNeverWaitsAndNoDdlMeetsThePartitionLimit() throws Exception {
        SampleTable own = Metastores.newTable(1, 5);
        var api = rig.as("ddl");
        Table wide = api.get_table_req(new GetTableRequest(DB, "wide")).getTable();
        Table table = api.get_table_req(new GetTableRequest(DB, own.name())).getTable();
        table.setTableName(own.name() + "_renamed");

        api.alter_table(DB, "wide", wide);
        api.alter_table(DB, own.name(), table);
        var dropped = api.drop_partitions_req(
                new DropPartitionsRequest(DB, table.getTableName(), RequestPartsSpec.names(own.partitionNames())));

        assertThat(dropped.getPartitions()).hasSize(5);
    }
}
