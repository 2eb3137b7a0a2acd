package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.SMALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveClient;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.testing.AdminClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("engines")
class RollingRestartIT {
    @TempDir
    Path folder;

    @Test
    void noReadOfHivesRetryingClientFails() throws Exception {
        try (Postgres postgres = Postgres.start()) {
            postgres.seed(SMALL, folder);
            String database = postgres.newGuardDatabase();
            try (Metastore one = Metastore.start(postgres, Metastore.QUICK_START, Map.of());
                    Metastore two = Metastore.start(postgres, Metastore.QUICK_START, Map.of());
                    GuardProcess first = guard(database, one, two);
                    GuardProcess second = guard(database, one, two);
                    HiveClient hive = new HiveClient(List.of(), Map.of())) {
                hive.run("keep-reading", Loopback.uri(first.port()) + "," + Loopback.uri(second.port()), DB, "small");
                settle(hive, first, second);

                for (GuardProcess guard : List.of(first, second)) {
                    guard.restart();
                    settle(hive, first, second);
                }
                for (Metastore metastore : List.of(one, two)) {
                    metastore.restart();
                    settle(hive, first, second);
                }

                assertThat(new AdminClient(first.adminUrl()).metric("upstream_errors_total"))
                        .as("clients did lose their metastore")
                        .isPositive();
            }
        }
    }

    private GuardProcess guard(String database, Metastore one, Metastore two) throws Exception {
        return GuardProcess.withFiles(
                Files.createTempDirectory(folder, "guard"),
                0,
                "-XX:TieredStopAtLevel=1",
                "version: 1",
                database
                        + "metastore: {uris: ['%s', '%s']}"
                                .formatted(Loopback.uri(one.port()), Loopback.uri(two.port())));
    }

    /** As an operator would, waits until all is well, and reads go on. */
    private static void settle(HiveClient hive, GuardProcess... guards) throws Exception {
        for (GuardProcess guard : guards) {
            new AdminClient(guard.adminUrl()).awaitMetric("metastores_failing", 0);
        }
        long before = reads(hive);
        eventually(() -> assertThat(reads(hive)).isGreaterThan(before + 200));
    }

    private static long reads(HiveClient hive) throws Exception {
        String report = hive.run("reads");
        if (!report.matches("(\\d+ times 3 partitions)?")) {
            throw new IllegalStateException("a read failed: " + report);
        }
        return report.isEmpty() ? 0 : Long.parseLong(report.replaceFirst(" .*", ""));
    }
}
