package io.hmsguard.cache;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.testing.Metastores;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hive 2.3 and 3.1 run their own listener, and 4.0.1 a stand-in. */
@Tag("engines")
class NeverStaleIT {
    private static final List<String> RARE_WRITES = List.of("rename", "drop", "create", "cascade");

    @ParameterizedTest
    @CsvSource({"HIVE_3_1, 100000, 2", "HIVE_2_3, 16000, 1", "HIVE_4_0, 16000, 1"})
    void noReadIsOlderThanAnAcknowledgedWrite(HiveVersion version, int reads, int restarts) throws Exception {
        try (CachingFleet fleet = new CachingFleet(version, "0s", Map.of());
                StalenessChecker checker = new StalenessChecker(fleet.metastore, "checked", fleet.ports())) {
            int readsPerPhase = reads / (2 * restarts + 1) + 1;
            checker.run(readsPerPhase);
            for (int i = 0; i < restarts; i++) {
                checker.writeAndThen(() -> {
                    fleet.postgres.execute("DELETE FROM `NOTIFICATION_LOG`");
                    return null;
                });
                checker.run(readsPerPhase);
                fleet.metastore.child().kill();
                fleet.metastore.restart();
                checker.run(readsPerPhase);
            }

            // Quick readers can reach their count before the writes have come to a rename.
            for (int round = 0; round < 20 && !checker.kindsOfWrite.containsAll(RARE_WRITES); round++) {
                checker.run(1);
            }

            assertThat(checker.staleReads()).isEmpty();
            assertThat(fleet.hits()).isGreaterThan(reads / 2.0);
            assertThat(checker.kindsOfWrite).containsAll(RARE_WRITES);

            fleet.startGuards("1h");
            try (StalenessChecker unchecked = new StalenessChecker(fleet.metastore, "unchecked", fleet.ports())) {
                unchecked.run(4000);
                assertThat(unchecked.staleReads())
                        .as("with the check switched off")
                        .isNotEmpty();
            }
        }
    }

    @Test
    void aDeniedUserGetsNoCachedReply() throws Exception {
        Map<String, String> authoriser =
                Map.of("metastore.pre.event.listeners", "io.hmsguard.sandbox.metastore4.DenyingListener");
        try (CachingFleet fleet = new CachingFleet(HiveVersion.HIVE_4_0, "1h", authoriser);
                Client allowed = Client.connect(fleet.ports().get(0));
                Client denied = Client.connect(fleet.ports().get(0))) {
            fleet.metastore.create(Metastores.SMALL);

            allowed.api().set_ugi("analyst", List.of());
            denied.api().set_ugi("outsider", List.of());
            for (Client.Call read : List.<Client.Call>of(
                    api -> api.get_table_req(new GetTableRequest(DB, "small")),
                    api -> api.get_partitions(DB, "small", Metastores.ALL),
                    api -> api.get_database(DB))) {
                // The events of the table's creation can still drop the first reply.
                double before = fleet.hits();
                eventually(() -> {
                    read.on(allowed.api());
                    assertThat(fleet.hits()).isGreaterThan(before);
                });
                assertThatThrownBy(() -> read.on(denied.api())).hasMessageContaining("Permission denied");
                assertThat(fleet.hits()).isEqualTo(before + 1);
            }
        }
    }
}
