package io.hmsguard.dataset;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.function.Consumer;

/** Reports the progress of long work without flooding a log. */
public final class ProgressLog {
    private static final long INTERVAL_NANOS = Duration.ofSeconds(2).toNanos();

    private final Consumer<String> listener;
    private final Ticker ticker;
    private long lastTold;

    public ProgressLog(Consumer<String> listener, Ticker ticker) {
        this.listener = listener;
        this.ticker = ticker;
        this.lastTold = ticker.read();
    }

    /** Drops the line if the last one is recent. */
    void update(String line) {
        if (ticker.read() - lastTold >= INTERVAL_NANOS) {
            tell(line);
        }
    }

    void tell(String line) {
        lastTold = ticker.read();
        listener.accept(line);
    }
}
