package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.junit.jupiter.api.Test;

/** Counts that depend on how a real metastore stores and lists partitions. */
class ProbeIT {
    @Test
    void writesThroughTheGuardUpdateWhatItRemembers() throws Exception {
        SampleTable table = Metastores.newTable(1, 10);
        Partition eleventh =
                table.toPartition(List.of("new", "day"), Metastores.hive4().warehouse());
        try (Rig rig = new Rig("max-partitions: 10")) {
            var api = rig.api();
            assertThat(rig.api().get_partitions(DB, table.name(), ALL)).hasSize(10);

            api.add_partition(eleventh);
            assertRefused(() -> rig.api().get_partitions(DB, table.name(), ALL));

            api.drop_partition(DB, table.name(), eleventh.getValues(), false);
            assertThat(rig.api().get_partitions(DB, table.name(), ALL)).hasSize(10);

            api.add_partitions(List.of(eleventh));
            assertRefused(() -> rig.api().get_partitions(DB, table.name(), ALL));

            api.drop_table(DB, table.name(), false);
            api.create_table(table.toTable(Metastores.hive4().warehouse()));
            assertThat(rig.api().get_partitions(DB, table.name(), ALL)).isEmpty();
        }
    }

    @Test
    void aLimitBeyondSixteenBitsTakesAFullCount() throws Exception {
        try (Rig rig = new Rig("max-partitions: 32767")) {
            assertThat(rig.api().get_partitions(DB, "big", ALL)).hasSize(50);

            assertThat(rig.upstreamMethods()).contains("get_num_partitions_by_filter");
        }
    }

    @Test
    void aMissingTableIsNotRememberedAsEmpty() throws Exception {
        SampleTable table = new SampleTable(DB, "made_later", 1, 11, 2);
        try (Rig rig = new Rig("max-partitions: 10")) {
            rig.connect().replyTo(api -> api.get_partitions(DB, table.name(), ALL));

            Metastores.hive4().create(table);

            assertRefused(() -> rig.api().get_partitions(DB, table.name(), ALL));
        }
    }
}
