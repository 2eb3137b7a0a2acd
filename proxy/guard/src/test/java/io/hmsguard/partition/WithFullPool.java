package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Gate;
import io.hmsguard.testing.Rig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A pool of 2,000, which two listings of 1,200 fill: each one's share is capped at half. */
abstract class WithFullPool {
    Rig rig;
    Gate gate;
    Client first;

    @BeforeEach
    void fillThePool() throws Exception {
        rig = newRig(
                "max-in-flight: 2000, rules: [{name: job, users: etl, over-limit: pace}, {name: tight, users: ddl, max-partitions: 2}]",
                "");
        gate = new Gate(rig.tap, "get_partitions");
        first = rig.connect();
        first.api().send_get_partitions(DB, "wide", ALL);
        rig.api().send_get_partitions(DB, "wide", ALL);
        gate.awaitArrivals(2);
        rig.admin.awaitMetric("partitions_in_flight", 2000);
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
        gate.close();
    }

    abstract Rig newRig(String partitions, String settings) throws Exception;
}
