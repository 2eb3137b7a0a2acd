package io.hmsguard.partition;

import com.google.common.base.Ascii;
import com.google.common.base.Ticker;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs the probes of one client call: all within one time limit, and none after one has failed. */
final class ProbeRunner {
    /** One read from the metastore. It must be safe to repeat, because it is retried after a lost connection. */
    interface Probe<T> {
        T run(MetastoreClient metastore) throws IOException;
    }

    enum ProbeResult {
        COUNTED,
        ERROR,
        TIMED_OUT
    }

    private static final int MAX_ERROR_LENGTH = 200;

    private final Connection connection;
    private final Ticker ticker;
    private final Metrics metrics;
    private final Duration timeout;
    private final long arrival;
    private Duration spent = Duration.ZERO;
    private @Nullable SizeUnknownException failure;

    ProbeRunner(Connection connection, Duration timeout, Ticker ticker, Metrics metrics) {
        this.connection = connection;
        this.timeout = timeout;
        this.ticker = ticker;
        this.metrics = metrics;
        this.arrival = ticker.read();
    }

    /**
     * Returns whether the call may still wait for another call's probe. The wait does not count against its own probe
     * time-out, since the other probe may be stuck on a different connection or metastore.
     */
    boolean mayWaitForAnother() {
        return failure == null && ticker.read() - arrival < timeout.toNanos() / 2;
    }

    /**
     * Runs the probe.
     *
     * @throws ConnectionException if the metastore is unreachable or denies the caller, which ends the connection
     */
    <T> T run(Probe<T> probe) throws IOException, SizeUnknownException {
        if (failure != null) {
            throw failure;
        }
        try {
            try {
                return attempt(probe);
            } catch (ConnectionException e) {
                if (e.kind() != ConnectionException.FailureKind.LOST) {
                    throw e;
                }
                // Only a new connection shows whether the metastore is down, has restarted, or fails on this probe.
                return attempt(probe);
            }
        } catch (MetastoreError e) {
            String detail = "the metastore could not count them ("
                    + Ascii.truncate(
                            String.valueOf(e.getMessage()).lines().findFirst().orElse(""), MAX_ERROR_LENGTH, "...")
                    + ")";
            if (e.isUnknownMethod()) {
                throw new SizeUnknownException(Decision.Basis.UNCOUNTABLE, detail); // Other probes may still work.
            }
            failure = new SizeUnknownException(
                    e.blamesTheCall() ? Decision.Basis.INVALID_CALL : Decision.Basis.PROBE_FAILED, detail);
        } catch (ConnectionException e) {
            if (e.kind() == ConnectionException.FailureKind.UNREACHABLE
                    || e.kind() == ConnectionException.FailureKind.DENIED) {
                throw e;
            }
            failure = new SizeUnknownException(
                    Decision.Basis.PROBE_FAILED,
                    e.kind() == ConnectionException.FailureKind.TIMED_OUT
                            ? "the metastore did not count them within " + Values.format(timeout)
                            : "the metastore dropped the connection while counting them");
        }
        throw failure;
    }

    private <T> T attempt(Probe<T> probe) throws IOException {
        long start = busyNanos();
        ProbeResult result = ProbeResult.ERROR;
        try {
            T answer = probe.run(new MetastoreClient(connection.metastore(), timeout.minus(spent)));
            result = ProbeResult.COUNTED;
            return answer;
        } catch (ConnectionException e) {
            result = e.kind() == ConnectionException.FailureKind.TIMED_OUT ? ProbeResult.TIMED_OUT : ProbeResult.ERROR;
            throw e;
        } finally {
            long nanos = busyNanos() - start;
            spent = spent.plusNanos(nanos);
            metrics.timer(PartitionMetrics.PROBE_SECONDS, result).update(nanos, TimeUnit.NANOSECONDS);
        }
    }

    /** Waiting for a seat does not count against the time-out, or a busy metastore would fail every probe. */
    private long busyNanos() {
        return ticker.read() - connection.waited().toNanos();
    }
}
