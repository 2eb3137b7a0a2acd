package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Programs;
import io.hmsguard.testing.Rig;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On PostgreSQL, with more partitions than a 16-bit maximum can count. */
@Tag("engines")
class LargeTableIT {
    @Test
    void limitsBeyondSixteenBitsAreExactAndPacingKeepsTheOrder(@TempDir Path warehouse) throws Exception {
        Programs.required("PostgreSQL", Postgres.findPrograms());
        try (Postgres postgres = Postgres.start()) {
            postgres.seed(new SampleTable(DB, "large", 34, 1000, 1), warehouse);
            try (Metastore metastore = Metastore.start(postgres, Metastore.QUICK_START, Map.of());
                    Rig rig = new Rig(metastore, "max-partitions: 33999", "")) {
                assertRefused(() -> rig.api().get_partitions(DB, "large", ALL));
                assertRefused(() -> rig.api().get_partitions_pspec(DB, "large", 40_000));
                assertRefused(() -> rig.api().get_partitions_ps(DB, "large", List.of("desk0__"), ALL));

                rig.setPartitions("max-partitions: 34000");
                byte[] whole = rig.direct().replyTo(api -> api.get_partitions(DB, "large", ALL));
                assertThat(rig.connect().replyTo(api -> api.get_partitions(DB, "large", ALL)))
                        .isEqualTo(whole);
                assertThat(rig.tap.partitionsServed()).as("with the sample").isEqualTo(34_000 + 16);
                long wholeReads = Collections.frequency(rig.upstreamMethods(), "get_partitions");

                rig.setPartitions("over-limit: pace");
                assertThat(rig.connect().replyTo(api -> api.get_partitions(DB, "large", ALL)))
                        .isEqualTo(whole);
                assertThat(Collections.frequency(rig.upstreamMethods(), "get_partitions"))
                        .isEqualTo(wholeReads);
            }
        }
    }

    @Test
    void aCountThatFailsInTheMetastoresDatabaseLetsNoScanThrough(@TempDir Path warehouse) throws Exception {
        try (Postgres postgres = Postgres.start()) {
            postgres.seed(Metastores.BIG, warehouse);
            Map<String, String> impatient = Map.of(
                    "metastore.hmshandler.retry.attempts",
                    "1",
                    "metastore.hmshandler.retry.interval",
                    "1ms",
                    "hikaricp.connectionTimeout",
                    "250");
            try (Metastore metastore = Metastore.start(postgres, Metastore.QUICK_START, impatient);
                    Rig rig = new Rig(metastore, "max-partitions: 10", "")) {
                postgres.kill();
                // To a connection that it had served before, Hive would say that the table does not exist.
                Client client = rig.connect();

                assertRefused(() -> client.api().get_partitions(DB, "big", ALL)).contains("could not count them");
                assertRefused(() -> client.api().get_partitions_by_filter(DB, "big", "day > \"\"", ALL))
                        .contains("could not count them");
            }
        }
    }
}
