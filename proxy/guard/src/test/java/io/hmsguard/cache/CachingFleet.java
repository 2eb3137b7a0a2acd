package io.hmsguard.cache;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.sandbox.Scratch;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real metastore that logs its changes, on PostgreSQL, behind two guards that cache everything. */
final class CachingFleet implements AutoCloseable {
    final Postgres postgres;
    final Metastore metastore;
    final List<GuardProcess> guards = new ArrayList<>();

    private final Scratch folder = Scratch.create("caching");

    CachingFleet(HiveVersion version, String maxStaleness, Map<String, String> settings) throws Exception {
        Programs.required("PostgreSQL", Postgres.findPrograms());
        postgres = Postgres.start();
        metastore = Metastore.logging(version, postgres, Metastore.QUICK_START, settings);
        startGuards(maxStaleness);
    }

    void startGuards(String maxStaleness) throws IOException {
        guards.forEach(GuardProcess::close);
        guards.clear();
        String policy = "{version: 1, cache: {max-staleness: " + maxStaleness + ", rules: [{name: all}]}}";
        for (int i = 0; i < 2; i++) {
            guards.add(GuardProcess.withPolicy(
                    Files.createTempDirectory(folder.path(), "guard"),
                    metastore.port(),
                    "-XX:TieredStopAtLevel=1",
                    policy));
        }
        awaitCaching();
    }

    void awaitCaching() {
        guards.forEach(guard -> new AdminClient(guard.adminUrl()).awaitMetric("cache_failing", 0));
    }

    List<Integer> ports() {
        return guards.stream().map(GuardProcess::port).toList();
    }

    double hits() throws Exception {
        double hits = 0;
        for (GuardProcess guard : guards) {
            hits += new AdminClient(guard.adminUrl()).metric("cache_lookups_total{result=\"hit\"");
        }
        return hits;
    }

    @Override
    public void close() throws IOException {
        try (folder;
                postgres;
                metastore) {
            guards.forEach(GuardProcess::close);
        }
    }
}
