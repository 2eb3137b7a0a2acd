package io.hmsguard.cache;

import com.codahale.metrics.Timer;
import com.google.common.base.Ticker;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.security.HadoopSite;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the change stamps up with the metastore, as a consistent read in Kubernetes does. A reader asks for a check that
 * <em>begins after</em> some time. One check runs at a time, on the thread of a reader that needs it, and serves every
 * reader that was waiting when it began. So it covers each write that was acknowledged before those readers arrived.
 *
 * <p>Any failure turns the cache off, until {@link #verify} finds every metastore logging its changes again.
 */
final class LogFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogFollower.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final String NOT_STARTED = "the metastores have not been checked yet.";

    /** Checks and verifications use separate connections, so that a slow metastore does not hold up readers. */
    private final UpstreamConnector.OwnConnection forChecks;

    private final List<UpstreamConnector.OwnConnection> forSettings;
    private final ChangeStamps stamps;
    private final Timer checkTimes;
    private final Ticker ticker;

    private volatile @Nullable EventLog log;
    private volatile String problem = NOT_STARTED;
    private boolean checking;
    private long checksBegun;
    private volatile long checksEnded;
    private volatile long lastCheckBegan;
    private volatile long checkNeeded;

    LogFollower(UpstreamConnector connector, ChangeStamps stamps, Metrics metrics, Ticker ticker) {
        this.forChecks = connector.ownConnections(TIMEOUT).get(0);
        this.forSettings = connector.ownConnections(TIMEOUT);
        this.stamps = stamps;
        this.checkTimes = metrics.timer(CacheMetrics.CHECK_SECONDS);
        this.ticker = ticker;
    }

    /** Returns why nothing is cached, or nothing if replies are. */
    Optional<String> problem() {
        return log == null ? Optional.of(problem) : Optional.empty();
    }

    boolean covers(CacheScope scope) {
        EventLog followed = log;
        return followed != null && (scope.part() != CacheScope.CachedPart.DATABASE || followed.coversDatabases());
    }

    /** Makes the next reader check, whatever staleness its rule allows. */
    synchronized void expireLastCheck() {
        checkNeeded = checksBegun + 1;
    }

    /** Returns once the stamps are at most that stale, or false if they cannot be trusted. */
    boolean awaitCheck(Duration maxStaleness) throws InterruptedIOException {
        if (ticker.read() - lastCheckBegan < maxStaleness.toNanos() && checksEnded >= checkNeeded) {
            return log != null;
        }
        long number;
        synchronized (this) {
            number = checksBegun + 1;
            waitForCheck(number);
            if (checksEnded >= number || log == null) {
                return log != null;
            }
            checking = true;
            checksBegun = number;
        }
        check(number);
        return log != null;
    }

    /** Returns when the check with that number has ended, or none is running. */
    private synchronized void waitForCheck(long number) throws InterruptedIOException {
        try {
            while (checking && checksEnded < number) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the guard is stopping");
        }
    }

    private void check(long number) {
        long start = ticker.read();
        try {
            EventLog followed = log;
            if (followed != null) {
                followed.catchUp();
                lastCheckBegan = start;
            }
        } catch (IOException | RuntimeException | Error e) {
            turnOff(describe(e));
        } finally {
            synchronized (this) {
                checking = false;
                checksEnded = number;
                notifyAll();
            }
            checkTimes.update(ticker.read() - start, TimeUnit.NANOSECONDS);
        }
    }

    /** Looks at every metastore's settings, since any may have been restarted with others. Call it every second. */
    void verify() {
        try {
            for (UpstreamConnector.OwnConnection connection : forSettings) {
                Optional<String> missing = missingListener(connection);
                if (missing.isPresent()) {
                    turnOff(missing.get());
                    return;
                }
            }
            if (log == null) {
                turnOn();
            } else {
                awaitCheck(Duration.ofSeconds(1));
            }
        } catch (IOException e) {
            turnOff(describe(e));
        }
    }

    private static Optional<String> missingListener(UpstreamConnector.OwnConnection connection) throws IOException {
        String which = "the metastore at " + connection.address();
        try {
            connection.metastore().setUser(HadoopSite.userName());
            return ListenerCheck.missingListener(connection.metastore(), which);
        } catch (MetastoreError e) {
            return Optional.of(which + " does not show its settings (" + e.getMessage()
                    + "), so the guard cannot tell whether it logs its changes.");
        }
    }

    private void turnOn() throws IOException {
        waitForCheck(Long.MAX_VALUE);
        long start = ticker.read();
        forChecks.metastore().setUser(HadoopSite.userName());
        EventLog followed;
        try {
            followed = new EventLog(forChecks.metastore(), stamps, ticker);
        } catch (MetastoreError denied) {
            // A metastore can hang up after a denial, which must not be taken for another problem at the next try.
            forChecks.close();

            throw denied;
        }
        lastCheckBegan = start;
        log = followed;
        problem = NOT_STARTED;
        LOG.info("The reply cache is on");
    }

    private static String describe(Throwable failure) {
        return failure instanceof MetastoreError
                ? ListenerCheck.denied(HadoopSite.userName())
                : "the notification log cannot be checked: " + failure.getMessage()
                        + ". Caching resumes by itself when every metastore answers.";
    }

    private synchronized void turnOff(String why) {
        log = null;
        stamps.changedEverything();
        if (!why.equals(problem)) {
            problem = why;
            LOG.warn("Nothing is cached: {}", why);
        }
    }

    /** Forgets the log while no rule needs it. */
    synchronized void pause() {
        if (log != null) {
            log = null;
            stamps.changedEverything();
        }
    }

    @Override
    public void close() {
        forChecks.close();
        forSettings.forEach(UpstreamConnector.OwnConnection::close);
    }
}
