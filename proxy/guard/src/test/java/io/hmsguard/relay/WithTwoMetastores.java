package io.hmsguard.relay;

import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Rig;
import java.util.Collections;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Two taps in front of one metastore are two metastores to the guard. */
abstract class WithTwoMetastores {
    Tap first;
    Tap second;
    Rig rig;

    @BeforeEach
    void start() throws Exception {
        first = new Tap(metastorePort());
        second = new Tap(metastorePort());
        rig = Rig.scripted(
                "",
                "metastore: {uris: ['%s', '%s']}".formatted(Loopback.uri(first.port()), Loopback.uri(second.port())));
        rig.admin.awaitMetric("metastores_failing", 0);
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
        first.close();
        second.close();
    }

    static int count(String method, Tap tap) {
        return Collections.frequency(tap.methods(), method);
    }

    abstract int metastorePort();
}
