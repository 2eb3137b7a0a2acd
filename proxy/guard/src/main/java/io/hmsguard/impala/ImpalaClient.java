package io.hmsguard.impala;

import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.config.ConfigException;
import io.hmsguard.security.Credentials;
import io.hmsguard.settings.ImpalaSettings;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.thrift.TException;
import org.apache.thrift.transport.TTransportException;

/**
 * Runs statements that are safe to repeat, on the first coordinator that answers. It keeps a few idle sessions for a
 * while, and replaces one that has died without telling its caller. Thread-safe.
 */
public final class ImpalaClient implements AutoCloseable {
    private static final String[] DEAD_SESSION = {
        "Invalid session id",
        "Client session expired",
        "Session is closed",
        "Invalid SessionHandle",
        "is being shut down"
    };

    private static final String[] ABOUT_THE_STATEMENT = {
        "AnalysisException", "ParseException", "Table not found", "Invalid query option"
    };

    /** Each open session takes one of the coordinator's {@code fe_service_threads}, of which it has 64 by default. */
    private static final int MAX_IDLE = 2;

    private static final Duration IDLE_FOR = Duration.ofSeconds(20);

    private record Idle(ImpalaSession session, long since) {}

    private final ImpalaSettings settings;
    private final Ticker ticker;
    private final ImpalaDialer connector;
    private final Deque<Idle> idle = new LinkedBlockingDeque<>(MAX_IDLE);
    private volatile boolean closed;
    private volatile int preferred;

    /** Reads the password, but connects only when there is a statement. */
    public ImpalaClient(ImpalaSettings settings, Credentials credentials, Ticker ticker) throws ConfigException {
        this.settings = settings;
        this.ticker = ticker;
        this.connector = new ImpalaDialer(settings, credentials);
    }

    public void execute(String sql, Map<String, String> queryOptions) throws ImpalaException {
        Map<String, String> options = new HashMap<>(queryOptions);
        if (settings.syncDdl()) {
            options.put("SYNC_DDL", "true");
        }
        Idle kept = idle.pollFirst();
        if (kept != null
                && survives(kept.session)
                && tryOn(kept.session, sql, options).isEmpty()) {
            return;
        }
        List<String> failures = new ArrayList<>();
        int first = preferred;
        for (int i = 0; i < settings.uris().size(); i++) {
            int index = (first + i) % settings.uris().size();
            HostAndPort coordinator = settings.uris().get(index);
            ImpalaSession session;
            try {
                session = new ImpalaSession(coordinator, connector.dial(coordinator), settings.user());
            } catch (TException | IOException e) {
                failures.add(coordinator + ": " + describe(e));
                continue;
            }
            preferred = index;
            Optional<String> failure = tryOn(session, sql, options);
            if (failure.isEmpty()) {
                return;
            }
            failures.add(coordinator + ": " + failure.get());
        }
        throw ImpalaException.noAnswer("no Impala coordinator takes the statement (" + String.join("; ", failures)
                + "). Check impala.uris and the login");
    }

    /** A host that has died in silence would otherwise take a statement's whole time-out to notice. */
    private boolean survives(ImpalaSession session) {
        try {
            session.ping(settings.connectTimeout());
            return true;
        } catch (TException e) {
            session.close();
            if (e instanceof TTransportException) {
                turnAwayFrom(session.coordinator());
            }
            return false;
        }
    }

    /** Returns why the session is unusable, or nothing if the statement succeeded. */
    private Optional<String> tryOn(ImpalaSession session, String sql, Map<String, String> options)
            throws ImpalaException {
        boolean usable = false;
        try {
            session.execute(sql, options, settings.statementTimeout(), ticker);
            usable = true;
            return Optional.empty();
        } catch (ImpalaException e) {
            if (e.says(DEAD_SESSION)) {
                return Optional.of(describe(e));
            }
            usable = settings.uris().size() == 1 || e.says(ABOUT_THE_STATEMENT);
            if (!usable) {
                turnAwayFrom(
                        session.coordinator()); // This coordinator may be the only one that cannot reach the catalog.
            }
            throw e;
        } catch (TException | TimeoutException e) {
            if (e instanceof TimeoutException || Throwables.getRootCause(e) instanceof SocketTimeoutException) {
                // The statement cannot be cancelled and may still be running, so it is not resent just now.
                turnAwayFrom(session.coordinator());
                throw ImpalaException.noAnswer(
                        session.coordinator() + " did not finish it in time (impala.statement-timeout)");
            }
            return Optional.of(describe(e));
        } finally {
            if (!usable || closed || !idle.offerFirst(new Idle(session, ticker.read()))) {
                session.close();
            }
        }
    }

    private void turnAwayFrom(HostAndPort coordinator) {
        preferred = (settings.uris().indexOf(coordinator) + 1) % settings.uris().size();
        closeIdle(kept -> kept.session.coordinator().equals(coordinator));
    }

    /** Closes the sessions that have not been used lately. The guard calls this at least every second. */
    public void closeIdleSessions() {
        long now = ticker.read();
        closeIdle(kept -> now - kept.since >= IDLE_FOR.toNanos());
    }

    private void closeIdle(Predicate<Idle> unwanted) {
        for (Idle kept : List.copyOf(idle)) {
            if (unwanted.test(kept) && idle.remove(kept)) {
                kept.session.close();
            }
        }
    }

    private static String describe(Exception failure) {
        return Objects.requireNonNullElse(Throwables.getRootCause(failure).getMessage(), "it closed the connection");
    }

    @Override
    public void close() {
        closed = true;
        closeIdle(kept -> true);
    }
}
