package io.hmsguard.metrics;

import com.codahale.metrics.Meter;
import com.google.common.base.Ticker;

/** Failures that background tasks did not expect. Like the JVM's own metrics, the count is the whole process's. */
public final class BackgroundErrors {
    public static final Metric BACKGROUND_ERRORS =
            Metric.of("background_errors", "Unexpected failures of background tasks, which then run again.");

    private static final Meter COUNT = new Meter();
    private static final ThrottledLog LOG = new ThrottledLog(BackgroundErrors.class, Ticker.systemTicker());

    private BackgroundErrors() {}

    public static void register(Metrics metrics) {
        metrics.share(BACKGROUND_ERRORS, COUNT);
    }

    /** Never throws, so the caller lives to run the task again. */
    public static void report(String task, Throwable failure) {
        try {
            COUNT.mark();
            LOG.error("The background task " + task + " failed, and will run again", failure);
        } catch (Error noMemoryToLog) {
            // The task is reported if it fails again.
        }
    }
}
