package io.hmsguard.flume.envelope;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Tells of dead letters at most once a minute. It only counts them, since a reason may quote private data. */
final class RejectionLog {
    private static final Duration QUIET = Duration.ofMinutes(1);

    private final Clock clock;
    private final Consumer<String> warnings;
    private final Map<String, Long> totals = new TreeMap<>();
    private Instant quietUntil = Instant.MIN;

    RejectionLog(Clock clock, Consumer<String> warnings) {
        this.clock = clock;
        this.warnings = warnings;
    }

    synchronized void record(Rejection rejection) {
        totals.merge(rejection.status(), 1L, Long::sum);
        Instant now = clock.instant();
        if (!now.isBefore(quietUntil)) {
            quietUntil = now.plus(QUIET);
            warnings.accept("Messages are going to the dead letters, with the reason in their envelopeError header."
                    + " Since the start: " + totals);
        }
    }
}
