package io.hmsguard.incident;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;

/** The spans of time that the dashboard shows. Each has tallies of its own, so none costs more as records pile up. */
public enum DashboardPeriod {
    HOUR("1h", Duration.ofHours(1), Duration.ofMinutes(1)),
    DAY("24h", Duration.ofDays(1), Duration.ofMinutes(15)),
    WEEK("7d", Duration.ofDays(7), Duration.ofHours(2)),
    MONTH("30d", Duration.ofDays(30), Duration.ofHours(12));

    private final String label;
    private final Duration length;
    private final Duration step;

    DashboardPeriod(String label, Duration length, Duration step) {
        this.label = label;
        this.length = length;
        this.step = step;
    }

    public static DashboardPeriod parse(String label) {
        return Arrays.stream(values())
                .filter(period -> period.label.equalsIgnoreCase(label))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the period must be 1h, 24h, 7d or 30d"));
    }

    public String label() {
        return label;
    }

    public Duration step() {
        return step;
    }

    /** Returns the start of the step that contains this time. */
    public Instant stepOf(Instant time) {
        return Instant.ofEpochMilli(time.toEpochMilli() / step.toMillis() * step.toMillis());
    }

    /** Returns the start of the first step that the dashboard shows. */
    public Instant start(Instant now) {
        return stepOf(now.minus(length));
    }
}
