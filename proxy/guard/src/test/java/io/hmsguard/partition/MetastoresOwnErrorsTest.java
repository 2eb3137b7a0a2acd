package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.PartitionsRequest;
import org.apache.hadoop.hive.metastore.api.TruncateTableRequest;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A client learns that the metastore lacks a method, and only then. {@link ListingContract} has the real versions. */
class MetastoresOwnErrorsTest {
    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(BIG, new SampleTable(DB, "large", 1, 1100, 1));

    @AutoClose
    private final Rig rig = new Rig(metastore, "max-partitions: 10", "");

    MetastoresOwnErrorsTest() throws Exception {}

    @Test
    void aMethodThatAVendorAddedToHive3IsStillLimited() throws Exception {
        metastore.on("get_partition_names_ps_req", ScriptedMetastore.UNKNOWN_METHOD);
        assertRefused(() -> rig.api().get_partitions_req(new PartitionsRequest(DB, "big")));
        assertThat(rig.tap.partitionsServed()).isZero();
    }

    @Test
    void aBusyMetastoreStillSaysThatItLacksAMethod() throws Exception {
        metastore.withMethodsOf("3.1.3");
        rig.setPartitions("max-in-flight: 2000");
        HeldCalls held = metastore.hold("get_partitions");
        rig.api().send_get_partitions(DB, "large", ALL);
        rig.api().send_get_partitions(DB, "large", ALL);
        held.awaitArrivals(2);

        Future<?> read = rig.inBackground(() -> rig.api().get_partitions_req(new PartitionsRequest(DB, "large")));
        Future<?> write = rig.inBackground(() -> rig.api().truncate_table_req(new TruncateTableRequest(DB, "large")));
        rig.admin.awaitMetric("calls_waiting", 2);
        held.close();

        assertThatThrownBy(read::get).hasRootCauseMessage("Invalid method name: 'get_partitions_req'");
        assertThatThrownBy(write::get).hasRootCauseMessage("Invalid method name: 'truncate_table_req'");
    }
}
