package io.hmsguard.relay;

import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Rig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A guard that trusts the load balancer at 127.0.0.1 to name its clients. */
abstract class WithLoadBalancer {
    final CapturedLog log = new CapturedLog();
    Rig rig;

    @BeforeEach
    void start() throws Exception {
        rig = newRig(
                "max-partitions: 10, rules: {name: trusted, addresses: [127.0.0.2, '2001:db8::/32'], max-partitions: 99}",
                "load-balancers: 127.0.0.1");
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
        log.close();
    }

    abstract Rig newRig(String partitions, String settings) throws Exception;
}
