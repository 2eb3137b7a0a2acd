package io.hmsguard.incident;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Programs;
import io.hmsguard.testing.Rig;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever happens to the disk, clients are served and guarded as before. */
class BrokenStorageIT {
    private static void assertGuards(Client client) throws Exception {
        assertRefused(() -> client.api().get_partitions(DB, "big", ALL));
        assertThat(client.api().get_partitions(DB, "ten", ALL)).hasSize(10);
    }

    @Test
    void aLockedDatabase() throws Exception {
        try (Rig rig = new Rig("max-partitions: 10")) {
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
        try (Rig rig = new Rig(
                Metastores.hive4(),
                "max-partitions: 10",
                "state-dir: token/state\nincidents: {audit-log: token/audit}")) {
            assertGuards(rig.connect());

            rig.admin.awaitMetric("records_dropped_total{destination=\"audit_log\"", 1);
            assertThat(rig.admin.get("/api/v1/incidents").statusCode()).isEqualTo(503);
            assertThat(rig.admin.get("/policy").statusCode()).isEqualTo(200);
        }
    }

    /** A limit on file size makes writes fail as a full disk does, and needs no privilege. */
    @Test
    void aDiskThatFillsUpAndIsFreed(@TempDir Path folder) throws Exception {
        Path prlimit = Programs.onPath("prlimit");
        try (GuardProcess guard = GuardProcess.withPolicy(
                        folder, Metastores.hive4().port(), "", "{version: 1, partitions: {max-partitions: 10}}");
                Client client = Client.connect(guard.port())) {
            AdminClient admin = new AdminClient(guard.adminUrl());
            admin.awaitIncidents(0);
            long pid = guard.child().process().pid();

            Finished.run("", prlimit, "--pid", pid, "--fsize=0:unlimited");
            assertGuards(client);
            admin.awaitMetric("store_up", 0);
            assertGuards(client);

            Finished.run("", prlimit, "--pid", pid, "--fsize=unlimited");
            admin.awaitIncidents(1);
        }
    }
}
