package io.hmsguard.incident;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Rig;
import org.junit.jupiter.api.Test;

/** Whatever happens to the disk, clients are served and guarded as before. */
class BrokenStorageTest {
    static void assertGuards(Client client) throws Exception {
        assertRefused(() -> client.api().get_partitions(DB, "big", ALL));
        assertThat(client.api().get_partitions(DB, "ten", ALL)).hasSize(10);
    }

    @Test
    void aLockedDatabase() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            rig.admin.awaitIncidents(0);
            try (AutoCloseable locked = rig.lockStore()) {
                assertGuards(rig.connect());
                rig.admin.awaitMetric("store_up", 0);
                assertGuards(rig.connect());
                assertThat(rig.admin.get("/").body()).contains("Incidents are not being stored");
            }

            eventually(() -> assertThat(rig.admin.incidents())
                    .map(it -> it.get("calls").asInt())
                    .containsExactly(2));
        }
    }

    @Test
    void filesThatCannotBeCreated() throws Exception {
        try (Rig rig =
                Rig.scripted("max-partitions: 10", "state-dir: token/state\nincidents: {audit-log: token/audit}")) {
            assertGuards(rig.connect());

            rig.admin.awaitMetric("records_dropped_total{destination=\"audit_log\"", 1);
            assertThat(rig.admin.get("/api/v1/incidents").statusCode()).isEqualTo(503);
            assertThat(rig.admin.get("/policy").statusCode()).isEqualTo(200);
        }
    }
}
