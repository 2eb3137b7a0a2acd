package io.hmsguard.incident;

import static io.hmsguard.incident.BrokenStorageTest.assertGuards;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A guard in a process of its own, whose disk fills up. */
class BrokenStorageIT {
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
