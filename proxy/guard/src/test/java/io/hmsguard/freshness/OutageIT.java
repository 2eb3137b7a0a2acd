package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Metastores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Impala that hangs or is away, and a guard that dies. */
class OutageIT extends WithImpala {
    @Test
    void aTableThatHangsHasOneStatementInFlightMergesTheRestAndHoldsUpNobody() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        AtomicInteger arrived = new AtomicInteger();
        coordinator.close();
        coordinator = new Coordinator(0, (sql, options) -> {
            Callable<?> statement = impala.analyse(sql, options);
            boolean hangs = sql.contains(name + "`") && arrived.incrementAndGet() == 1;
            return () -> hangs && !release.await(1, TimeUnit.MINUTES) ? null : statement.call();
        });
        watch("add-partitions: true");
        roll(HOUR + "/0.avro");
        eventually(() -> assertThat(arrived).hasValue(1));

        for (int i = 1; i < 100; i++) {
            roll("day=2026-01-01/hour=0" + (7 + i % 2) + "/" + i + ".avro");
        }
        rig.api().create_table(HourlyTable.draft(DB, name + "_other", "file:" + folder.resolve("other"), ""));
        eventually(() -> assertThat(impala.knows(name + "_other")).isTrue());
        rig.admin.awaitMetric("rolls_total", 100);
        eventually(() -> assertThat(partitions()).hasSize(2));
        assertThat(arrived).hasValue(1);
        assertThat(rig.admin.metric("freshness_lag_seconds")).isPositive();
        release.countDown();

        eventually(() -> assertThat(impala.files(name)).hasSize(100));
        awaitQuiet("poll");
        assertThat(arrived).hasValueBetween(3, 5);
    }

    @Test
    void aClientsWriteReturnsWhileImpalaIsAwayAndTheStoreIsLocked() throws Exception {
        watch("watch: none");
        int port = coordinator.port();
        coordinator.close();
        table.getSd().addToCols(new FieldSchema("extra", "int", null));

        try (AutoCloseable locked = rig.lockStore()) {
            rig.api().alter_table(DB, name, table);
        }
        eventually(() -> assertThat(page()).contains("no Impala coordinator takes the statement"));
        coordinator = new Coordinator(port, impala);

        eventually(() -> assertThat(impala.columns(name)).contains("extra"));
        rig.admin.awaitMetric("freshness_failing", 0);
    }

    @Tag("engines")
    @ParameterizedTest
    @ValueSource(strings = {"poll", "inotify", "push"})
    @Timeout(value = 5, unit = TimeUnit.MINUTES)
    void everyFileIsVisibleInTheEndThoughTheGuardIsKilledAtRandom(String watch) throws Exception {
        moveToHdfs();
        createTable();
        String policy = policy("add-partitions: true, watch: " + watch);
        int impalaPort = coordinator.port();
        Random random = new Random(watch.hashCode());
        List<String> files = new ArrayList<>();
        for (int life = 0; life < 4; life++) {
            try (GuardProcess guard = GuardProcess.withFiles(
                    folder, Metastores.hive4().port(), "-XX:TieredStopAtLevel=1", policy, impalaSetting())) {
                AdminClient admin = new AdminClient(guard.adminUrl());
                admin.awaitMetric("watched_tables", 1);
                if (life == 1) {
                    coordinator.close();
                } else if (life == 3) {
                    coordinator = new Coordinator(impalaPort, impala);
                }
                for (int i = 5 + random.nextInt(40); i > 0; i--) {
                    String file = rollSomewhere(random, files);
                    if (watch.equals("push")) {
                        admin.post("/api/v1/rolls", "{\"paths\": [\"" + file + "\"]}");
                    }
                }
                guard.child().kill();
            }
            rollSomewhere(random, files);
        }

        try (GuardProcess guard = GuardProcess.withFiles(
                folder, Metastores.hive4().port(), "-XX:TieredStopAtLevel=1", policy, impalaSetting())) {
            awaitVisible(files.toArray(String[]::new));
            new AdminClient(guard.adminUrl()).awaitMetric("freshness_pending", 0);
        }
    }

    private String rollSomewhere(Random random, List<String> files) throws IOException {
        String partition = "day=" + random.nextInt(4) + "/hour=" + random.nextInt(4);
        String file = files.size() + ".avro";
        files.add(partition + ":" + file);
        return roll(partition + "/" + file);
    }
}
