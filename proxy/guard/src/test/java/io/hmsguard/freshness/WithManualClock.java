package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.time.Instant;
import org.awaitility.core.ThrowingRunnable;

/** For tests of statements and their retries. No files are watched, and the guard's time passes only while a test waits. */
abstract class WithManualClock extends WithScriptedMetastore {
    static final String NO_FILES = "watch: none";
    static final String INVALIDATE = "INVALIDATE METADATA t";

    @Override
    Rig newRig(String settings) throws Exception {
        return new Rig(metastore, "", settings);
    }

    @Override
    String impalaSetting() {
        return super.impalaSetting().replace("}", ", max-rate: 1000}");
    }

    static String refreshOf(Object hour) {
        return "REFRESH t PARTITION (day='d', hour='" + hour + "')";
    }

    /** Moves the clock on by that step each time that it looks. */
    void advanceUntil(Duration step, ThrowingRunnable assertion) {
        eventually(() -> {
            rig.clock.advance(step);
            assertion.run();
        });
    }

    /** In steps that are short beside any retry. */
    void advanceUntil(ThrowingRunnable assertion) {
        advanceUntil(Duration.ofMillis(20), assertion);
    }

    /** Lets that much time pass, slowly enough for the guard to act on the way. */
    void pass(Duration time) {
        Instant end = rig.clock.instant().plus(time);
        advanceUntil(time.dividedBy(30), () -> assertThat(rig.clock.instant()).isAfter(end));
    }

    @Override
    void awaitVisible(String... files) {
        advanceUntil(() -> assertThat(impala.files(name)).containsExactlyInAnyOrder(files));
    }
}
