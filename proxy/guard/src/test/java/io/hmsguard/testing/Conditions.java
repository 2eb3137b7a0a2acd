package io.hmsguard.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/** Waiting on conditions. */
public final class Conditions {
    private Conditions() {}

    public static void eventually(ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .pollInSameThread()
                .atMost(Duration.ofSeconds(60))
                .untilAsserted(assertion);
    }
}
