package io.hmsguard.metrics;

import com.google.common.base.Ticker;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A log for lines that clients can cause. It writes a bounded number a minute, then says how many it left out. */
public final class ThrottledLog {
    private static final int LINES_PER_PERIOD = 120;
    private static final long PERIOD_NANOS = Duration.ofMinutes(1).toNanos();

    private final Logger log;
    private final Ticker ticker;
    private long periodStart;
    private long lines;

    public ThrottledLog(Class<?> owner, Ticker ticker) {
        this.log = LoggerFactory.getLogger(owner);
        this.ticker = ticker;
        this.periodStart = ticker.read();
    }

    public void warn(String line) {
        if (admit()) {
            log.warn("{}", line);
        }
    }

    public void error(String line, Throwable cause) {
        if (admit()) {
            log.error(line, cause);
        }
    }

    private synchronized boolean admit() {
        long now = ticker.read();
        if (now - periodStart > PERIOD_NANOS) {
            if (lines > LINES_PER_PERIOD) {
                log.warn("Left out {} lines like the next; the metrics count them all", lines - LINES_PER_PERIOD);
            }
            periodStart = now;
            lines = 0;
        }
        return ++lines <= LINES_PER_PERIOD;
    }
}
