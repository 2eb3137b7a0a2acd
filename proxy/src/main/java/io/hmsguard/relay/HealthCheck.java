package io.hmsguard.relay;

import com.google.common.base.Ticker;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks whether a metastore answers. An open port is not enough, since one that is out of memory keeps accepting. Each
 * check uses a new connection, as a new client would.
 */
public final class HealthCheck {
    private static final Logger LOG = LoggerFactory.getLogger(HealthCheck.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** The last check's result. The detail says what went wrong, if anything did. */
    public record Health(boolean up, Duration latency, String detail) {}

    private static final Health UNCHECKED = new Health(false, Duration.ZERO, "not checked yet");

    private final Dialer dialer;
    private final Ticker ticker;
    private volatile Health health = UNCHECKED;

    public HealthCheck(Dialer dialer, Metrics metrics, Ticker ticker) {
        this.dialer = dialer;
        this.ticker = ticker;
        metrics.gauge(Metric.METASTORE_UP, () -> health.up ? 1 : 0);
        metrics.gauge(Metric.METASTORE_PING_SECONDS, () -> health.latency.toNanos() / 1e9);
    }

    public Health health() {
        return health;
    }

    public void check() {
        Health before = health;
        long start = ticker.read();
        try {
            // Every version has getStatus, and it leaves no line in the metastore's audit log.
            dialer.withOwnConnection(
                    TIMEOUT,
                    metastore -> metastore.call("getStatus", Struct.EMPTY, (reply, body) -> {
                        body.skipStruct();
                        return reply;
                    }));
            health = new Health(true, Duration.ofNanos(ticker.read() - start), "");
            if (!before.up && !before.equals(UNCHECKED)) {
                LOG.info("The metastore answers again");
            }
        } catch (IOException e) {
            health = new Health(false, before.latency, String.valueOf(e.getMessage()));
            if (before.up || before.equals(UNCHECKED)) {
                LOG.warn("Not ready: {}", e.getMessage());
            }
        }
    }
}
