package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Refusals.incidentIn;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Schemas;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The guard as it is shipped and run. */
class ProcessIT {
    private static final String LIMIT = "{version: 1, partitions: {max-partitions: %d}}";

    @TempDir
    Path folder;

    private GuardProcess start(int limit) throws Exception {
        return GuardProcess.withPolicy(folder, Metastores.hive4().port(), "", LIMIT.formatted(limit));
    }

    @Test
    void theTarballIsUnder140Megabytes() throws Exception {
        assertThat(Files.size(Tarball.file())).isLessThan(140_000_000);
    }

    @Test
    void theTarballGuardsOutsideTheCheckout() throws Exception {
        assertTarballGuardsOn(System.getProperty("java.home"));
    }

    @Test
    @Tag("engines")
    void theTarballGuardsOnJava25() throws Exception {
        assertTarballGuardsOn(System.getenv("JAVA25_HOME"));
    }

    private void assertTarballGuardsOn(String javaHome) throws Exception {
        Tarball.unpackInto(folder);
        Path launcher = folder.resolve("bin/hms-guard");

        assertThat(Finished.run("", launcher, "check", folder.resolve("policies/starter.yaml"))
                        .status())
                .isZero();
        Path policy = Files.writeString(
                folder.resolve("policy.yaml"),
                "{version: 1, partitions: {max-partitions: 10}, schemas: {roots: '" + folder.toUri() + "'}}");
        String avro = AvroTables.withUrl("file:" + Files.writeString(folder.resolve("v2.avsc"), Schemas.V2));
        try (GuardProcess guard = GuardProcess.startFrom(
                        launcher, javaHome, folder, Metastores.hive4().port(), "--policy=" + policy);
                Client client = Client.connect(guard.port())) {
            assertThat(client.api().get_partitions(DB, "ten", ALL)).hasSize(10);
            assertRefused(() -> client.api().get_partitions(DB, "big", ALL));
            eventually(
                    () -> assertThat(AvroTables.columnNames(client.api(), avro)).containsExactly("id", "note"));
            AdminClient admin = new AdminClient(guard.adminUrl());
            admin.awaitIncidents(1);
            assertThat(admin.get("/").body()).contains("risk.big");
            assertThat(guard.child().log()).doesNotContain("WARNING");
        }
    }

    @Test
    void anEditAndSighupBothReloadWithoutDroppingAConnection() throws Exception {
        try (GuardProcess guard = start(10);
                Client client = Client.connect(guard.port())) {
            AdminClient admin = new AdminClient(guard.adminUrl());
            assertRefused(() -> client.api().get_partitions(DB, "big", ALL));

            Files.writeString(folder.resolve("policy.yaml"), LIMIT.formatted(50));
            admin.awaitMetric("policy_reloads_total", 1);
            assertThat(client.api().get_partitions(DB, "big", ALL)).hasSize(50);

            Finished.run("", "sh", "-c", "kill -HUP " + guard.child().process().pid());
            admin.awaitMetric("policy_reloads_total", 2);
            assertThat(client.api().get_partitions(DB, "big", ALL)).hasSize(50);
        }
    }

    @Test
    void anIncidentSurvivesKillNineAndItsUserCannotForgeALogLine() throws Exception {
        String id;
        try (GuardProcess guard = start(10);
                Client client = Client.connect(guard.port())) {
            client.api().set_ugi("x\nFORGED \u001b[2J", new ArrayList<>());
            id = incidentIn(refusalOf(() -> client.api().get_partitions(DB, "big", ALL)));
            new AdminClient(guard.adminUrl()).awaitIncidents(1);
            eventually(() -> assertThat(guard.child().log()).contains(id, "x?FORGED ?[2J"));

            guard.child().kill();
        }

        try (GuardProcess guard = start(10)) {
            assertThat(new AdminClient(guard.adminUrl())
                            .json("/api/v1/incidents/" + id)
                            .get("table")
                            .asText())
                    .isEqualTo("risk.big");
        }
    }
}
