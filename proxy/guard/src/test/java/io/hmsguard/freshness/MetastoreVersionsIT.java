package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The calls with which tables and locations are read work on every version of the metastore. */
@Tag("engines")
class MetastoreVersionsIT {
    private static final String DB = "located";

    @ParameterizedTest
    @EnumSource(HiveVersion.class)
    void tablesAreReadTogetherAndAPartitionOutsideIsFollowed(HiveVersion version, @TempDir Path folder)
            throws Exception {
        Metastore metastore = Metastores.of(version);
        try (Client direct = Client.connect(metastore.port());
                Rig rig = new Rig(metastore, "", "impala: {dry-run: true}")) {
            direct.api().create_database(new Database(DB, null, "file:" + folder, Map.of()));
            try {
                Table table = HourlyTable.draft(DB, "a", "file:" + folder.resolve("a"), "");
                direct.api().create_table(table);
                direct.api().create_table(HourlyTable.draft(DB, "b", "file:" + folder.resolve("b"), ""));
                Partition partition = new Partition(List.of("d", "1"), DB, "a", 0, 0, table.getSd(), Map.of());
                partition.getSd().setLocation("file:" + folder.resolve("outside"));
                direct.api().add_partition(partition);
                rig.setPolicy("version: 1\nfreshness: {rules: {name: all, tables: 'located.*'}}");
                rig.admin.awaitMetric("watched_tables", 2);
                assertThat(rig.upstreamMethods()).doesNotContain("get_table_req");

                Disk.roll("file:" + folder.resolve("outside/1.avro"));

                eventually(() -> {
                    rig.clock.advance(Duration.ofMillis(200));
                    assertThat(rig.admin.json("/api/v1/statements").toString())
                            .contains("REFRESH `located`.`a` PARTITION (`day`='d', `hour`='1')");
                });
            } finally {
                direct.api().drop_database(DB, false, true);
            }
        }
    }
}
