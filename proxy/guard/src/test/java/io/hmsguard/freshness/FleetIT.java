package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Postgres;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Rig;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two guards on one database. The rig is the watcher. */
@Tag("engines")
class FleetIT extends WithImpala {
    private Postgres postgres;
    private Rig other;

    @BeforeEach
    void startGuards() throws Exception {
        postgres = Postgres.startEmpty();
        String settings = postgres.newGuardDatabase() + impalaSetting();
        rig = Rig.onSystemClock(settings);
        rig.admin.awaitMetric("watcher", 1);
        other = Rig.onSystemClock(settings);
        for (Rig guard : List.of(rig, other)) {
            guard.setPolicy(policy("watch: push, add-partitions: true"));
        }
        other.api().create_table(table);
        eventually(
                () -> assertThat(rig.admin.metric("scans_total{kind=\"sweep\"")).isPositive());
        eventually(() -> assertThat(impala.knows(name)).isTrue());
        // An INVALIDATE that is not crossed off yet would be sent again after an outage, in place of any REFRESH.
        try (Handle database = Databases.open(rig.settings())) {
            eventually(() -> assertThat(database.select("SELECT kind FROM outbox")
                            .mapTo(String.class)
                            .list())
                    .isEmpty());
        }
    }

    @AfterEach
    void stopOther() throws Exception {
        other.close();
        postgres.close();
    }

    private String pushToOther(String url) throws Exception {
        return other.admin
                .post("/api/v1/rolls", "{\"paths\": [\"" + url + "\"]}")
                .body();
    }

    @Test
    void writesAndRollsThroughAnyGuardAreSentOnceByTheWatcher() throws Exception {
        assertThat(pushToOther(roll(HOUR + "/a.avro"))).contains("\"accepted\":1");
        assertThat(pushToOther("file:/elsewhere/a.avro")).contains("\"ignored\":1");

        awaitVisible(HOUR + ":a.avro");
        assertThat(impala.statements()).endsWith(REFRESH_HOUR).containsOnlyOnce(REFRESH_HOUR);
        assertThat(other.admin.metric("impala_statements_total")).isZero();

        pushToOther(roll("stray/b.avro"));
        eventually(() -> assertThat(other.admin.get("/freshness").body())
                .contains("Watched by the guard at", "risk." + name, "fits no partition", "REFRESH"));

        other.api().drop_table(DB, name, false);
        eventually(() -> assertThat(impala.knows(name)).isFalse());
        other.admin.awaitMetric("watched_tables", 0);
    }

    @Test
    void whatHappensWhileTheDatabaseIsAwayIsRefreshedAfterwards() throws Exception {
        postgres.kill();
        rig.admin.awaitMetric("watcher", 0);

        assertThat(pushToOther(roll(HOUR + "/a.avro"))).contains("were not stored");
        other.api().append_partition(DB, name, List.of("2026-01-02", "00"));
        postgres.boot();

        awaitVisible(HOUR + ":a.avro");
        eventually(() -> assertThat(impala.statements()).contains("REFRESH t PARTITION (day='2026-01-02', hour='00')"));
        assertThat(rig.admin.metric("watcher") + other.admin.metric("watcher")).isOne();
    }
}
