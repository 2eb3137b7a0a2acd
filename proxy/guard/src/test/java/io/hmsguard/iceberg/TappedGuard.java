package io.hmsguard.iceberg;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Scratch;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.AdminClient;
import java.io.IOException;

/** A guard in its own process, with a tap before its metastore, and with the most lenient cache rule that there is. */
final class TappedGuard implements AutoCloseable {
    private static final String POLICY = """
            version: 1
            cache: {max-staleness: 1h, rules: [{name: all}]}
            schemas: {roots: ["file:///schemas/"], rules: [{name: strict, inline: true, compatibility: full-transitive}]}
            writes:
              rules:
                - {name: production, tables: ["*.kept"], deny: [drop, truncate, rename]}
                - {name: archive, tables: ["*.frozen"], deny: [all]}
            """;

    final Tap tap;
    final GuardProcess process;
    final AdminClient admin;

    private final Scratch folder = Scratch.create("guard");

    TappedGuard(Metastore metastore) throws IOException {
        tap = new Tap(metastore.port());
        process = GuardProcess.withPolicy(folder.path(), tap.port(), "-XX:TieredStopAtLevel=1", POLICY);
        admin = new AdminClient(process.adminUrl());
        admin.awaitMetric("cache_failing", 0);
    }

    String uri() {
        return Loopback.uri(process.port());
    }

    boolean isAlive() {
        return process.child().process().isAlive();
    }

    void startIfKilled() throws IOException {
        if (!isAlive()) {
            process.restart();
            admin.awaitMetric("cache_failing", 0);
        }
    }

    @Override
    public void close() throws IOException {
        try (folder;
                tap) {
            process.close();
        }
    }
}
