package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.InMemoryCatalog;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_partitions_by_names_args;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The batches in which a long listing is paced. */
class PacedBatchesTest {
    private static final SampleTable TABLE = new SampleTable(DB, "long", 12, 1000, 1);

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TABLE);

    @AutoClose
    private final Rig rig = new Rig(metastore, "max-partitions: 5000, over-limit: pace", "");

    PacedBatchesTest() throws Exception {}

    @Test
    void batchesAreSmallAndARenameUnderThemIsNotLostAndLittleIsFetchedTwice() throws Exception {
        List<Integer> sizes = new CopyOnWriteArrayList<>();
        metastore.on("get_partitions_by_names", call -> {
            sizes.add(call.args(get_partitions_by_names_args.class).getNamesSize());
            if (sizes.size() == 30) {
                metastore.catalog.drop_partition(
                        DB, "long", List.of(SampleTable.desk(10), SampleTable.day(500)), false);
                metastore.catalog.add_partition(
                        TABLE.toPartition(List.of(SampleTable.desk(4), "moved"), InMemoryCatalog.WAREHOUSE));
            }
            return call.proceed();
        });

        assertThat(rig.api().get_partitions(DB, "long", ALL))
                .isEqualTo(metastore.catalog.get_partitions(DB, "long", ALL));
        assertThat(sizes).allMatch(size -> size <= 300);
        assertThat(sizes.stream().mapToInt(size -> size).sum())
                .isBetween(TABLE.partitions() + 1, TABLE.partitions() + 3000);
    }
}
