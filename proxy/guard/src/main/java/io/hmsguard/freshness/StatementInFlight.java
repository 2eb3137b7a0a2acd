package io.hmsguard.freshness;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** A statement that Impala has not answered yet. The time is a number, since the other guards get it as JSON. */
public record StatementInFlight(String sql, String cause, long sentAtMillis) {
    /** A large table takes a while to load, so only a longer silence is a failure. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    public Instant sentAt() {
        return Instant.ofEpochMilli(sentAtMillis);
    }

    Optional<String> problemAt(Instant now) {
        return now.isBefore(sentAt().plus(PATIENCE))
                ? Optional.empty()
                : Optional.of("Impala has not answered " + sql
                        + " for over a minute. It is sent again after impala.statement-timeout");
    }
}
