package io.hmsguard.freshness;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RetryingTaskTest {
    private static final Duration PAUSE = Duration.ofSeconds(5);

    private final ManualClock clock = new ManualClock();
    private final RetryingTask job = new RetryingTask("Polling t", clock);
    private final List<CompletableFuture<Boolean>> runs = new ArrayList<>();

    private int runsAfter(Duration time) {
        clock.advance(time);
        job.startIfDue(
                PAUSE,
                work -> {
                    runs.add(new CompletableFuture<>());
                    return runs.get(runs.size() - 1);
                },
                () -> {});
        return runs.size();
    }

    @Test
    void itRunsOnceAtATimeAndKeepsItsPause() {
        assertThat(runsAfter(Duration.ZERO)).isOne();
        assertThat(runsAfter(PAUSE)).isOne();
        runs.get(0).complete(true);
        assertThat(runsAfter(Duration.ZERO)).isEqualTo(2);
        runs.get(1).complete(true);
        assertThat(runsAfter(PAUSE.minusMillis(1))).isEqualTo(2);
        job.hasten();
        assertThat(runsAfter(Duration.ZERO)).isEqualTo(3);
    }

    @Test
    void itBacksOffToHalfAMinute() {
        runsAfter(Duration.ZERO);
        for (int millis : new int[] {500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000}) {
            int before = runs.size();
            runs.get(before - 1).completeExceptionally(new IOException("down"));
            assertThat(runsAfter(Duration.ofMillis(millis - 1))).isEqualTo(before);
            assertThat(runsAfter(Duration.ofMillis(1))).isEqualTo(before + 1);
        }
        assertThat(job.problem()).isEqualTo("Polling t failed: down");
    }
}
