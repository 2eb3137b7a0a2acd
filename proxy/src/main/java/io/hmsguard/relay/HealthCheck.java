package io.hmsguard.relay;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.security.Credentials;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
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
    private final Credentials credentials;
    private final Ticker ticker;

    /** What the first check found to be wrong with the settings; empty if nothing. */
    private final CompletableFuture<String> firstMismatch = new CompletableFuture<>();

    private volatile Health health = UNCHECKED;

    public HealthCheck(Dialer dialer, Credentials credentials, Metrics metrics, Ticker ticker) {
        this.dialer = dialer;
        this.credentials = credentials;
        this.ticker = ticker;
        metrics.gauge(Metric.METASTORE_UP, () -> health.up ? 1 : 0);
        metrics.gauge(Metric.METASTORE_PING_SECONDS, () -> health.latency.toNanos() / 1e9);
    }

    public Health health() {
        return health;
    }

    /** Fails if the first check finds a metastore that is secured while the guard is not. It waits for that a moment. */
    public void demandMatchingSecurity() throws IOException {
        String mismatch =
                firstMismatch.copy().completeOnTimeout("", 2, TimeUnit.SECONDS).join();
        if (!mismatch.isEmpty()) {
            throw new IOException(mismatch);
        }
    }

    public void check() {
        Health before = health;
        long start = ticker.read();
        try {
            if (!credentials.problem().isEmpty()) {
                throw new IOException(credentials.problem());
            }
            // Every version has getStatus, and it leaves no line in the metastore's audit log.
            dialer.withOwnConnection(
                    TIMEOUT,
                    metastore -> metastore.call("getStatus", Struct.EMPTY, (reply, body) -> {
                        body.skipStruct();
                        return reply;
                    }));
            firstMismatch.complete("");
            health = new Health(true, Duration.ofNanos(ticker.read() - start), "");
            if (!before.up && !before.equals(UNCHECKED)) {
                LOG.info("The metastore answers again");
            }
        } catch (IOException e) {
            String mismatch = mismatchBehind(e);
            String detail = mismatch.isEmpty() ? String.valueOf(e.getMessage()) : mismatch;
            firstMismatch.complete(mismatch);
            health = new Health(false, before.latency, detail);
            if (before.up || before.equals(UNCHECKED)) {
                LOG.warn("Not ready: {}", detail);
            }
        }
    }

    private String mismatchBehind(IOException failure) {
        boolean hungUp = failure instanceof ConnectionException lost
                && (lost.kind() == ConnectionException.Kind.LOST || lost.kind() == ConnectionException.Kind.GARBLED);
        return (hungUp ? dialer.unexpectedlySecured() : Optional.empty())
                .map(address -> "the metastore at " + address
                        + " is secured by Kerberos. Set metastore.principal, kerberos.principal and kerberos.keytab")
                .orElse("");
    }
}
