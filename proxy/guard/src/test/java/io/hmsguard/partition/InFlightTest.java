package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.DropPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.RequestPartsSpec;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;

class InFlightTest extends WithFullPool {
    private static final Duration MAX_WAIT = Duration.ofSeconds(60);

    @Override
    Rig newRig(String partitions, String settings) throws Exception {
        return Rig.scripted(partitions, settings);
    }

    @Test
    void smallReadsNeverWait() throws Exception {
        assertThat(rig.api().get_partitions_ps(DB, "wide", List.of("desk003"), ALL))
                .hasSize(100);
        assertThat(rig.api().get_partition_names(DB, "wide", ALL)).hasSize(1200);
    }

    @Test
    void aLargeCallIsRefusedAsBusyWellBeforeTrinoGivesUp() throws Exception {
        Future<String> refusal =
                rig.inBackground(() -> refusalOf(() -> rig.api().get_partitions(DB, "wide", ALL)));
        rig.admin.awaitMetric("calls_waiting", 1);

        rig.clock.advance(MAX_WAIT);

        assertThat(refusal.get()).contains("the metastore is busy");
        assertThat(rig.admin.awaitIncidents(1).get(0).get("outcome").asText()).isEqualTo("busy");
    }

    @Test
    void aPacedCallerWaitsForAsLongAsItTakes() throws Exception {
        Future<Integer> listing = rig.inBackground(() ->
                rig.as("etl").get_partitions_ps(DB, "wide", List.of(""), ALL).size());
        rig.admin.awaitMetric("calls_waiting", 1);
        rig.clock.advance(MAX_WAIT.multipliedBy(10));

        gate.letOnePass();

        assertThat(listing.get()).isEqualTo(1200);
    }

    @Test
    void aClientThatHangsUpKeepsItsShareUntilTheMetastoreHasFinished() throws Exception {
        first.close();
        rig.api().send_get_partitions(DB, "wide", ALL);
        rig.admin.awaitMetric("calls_waiting", 1);
        assertThat(rig.admin.metric("partitions_in_flight")).isEqualTo(2000);

        gate.letAllPass();

        gate.awaitArrivals(3);
    }

    @Test
    void ddlThatLoadsEveryPartitionWaitsItsTurn() throws Exception {
        Table table = rig.api().get_table_req(new GetTableRequest(DB, "wide")).getTable();
        Table renamed = table.deepCopy();
        renamed.setTableName("never");
        Table commented = table.deepCopy();
        commented.getSd().getCols().get(0).setComment("never");
        List<Client.Call> changes = List.of(
                api -> api.alter_table(DB, "wide", commented),
                api -> api.alter_table(DB, "wide", renamed),
                api -> api.alter_table_with_cascade(DB, "wide", table, true),
                api -> api.truncate_table(DB, "wide", null),
                api -> api.drop_partitions_req(new DropPartitionsRequest(
                        DB, "wide", RequestPartsSpec.names(Metastores.WIDE.partitionNames()))));
        for (Client.Call change : changes) {
            Future<String> refusal = rig.inBackground(() -> refusalOf(() -> change.on(rig.api())));
            rig.admin.awaitMetric("calls_waiting", 1);

            rig.clock.advance(MAX_WAIT);

            assertThat(refusal.get()).contains("refused a change to risk.wide", "busy");
        }
    }
}
