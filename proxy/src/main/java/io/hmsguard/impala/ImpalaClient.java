package io.hmsguard.impala;

import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ImpalaSettings;
import io.hmsguard.config.Problem;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeoutException;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements that are safe to repeat, on the first coordinator that answers. It keeps idle sessions, and replaces
 * one that has died without telling its caller. Thread-safe.
 */
public final class ImpalaClient implements AutoCloseable {
    private static final String[] DEAD_SESSION = {
        "Invalid session id",
        "Client session expired",
        "Session is closed",
        "Invalid SessionHandle",
        "is being shut down"
    };

    private final ImpalaSettings settings;
    private final Ticker ticker;
    private final @Nullable String password;
    private final Deque<ImpalaSession> idle = new ConcurrentLinkedDeque<>();
    private volatile int preferred;

    /** Reads the password, but connects only when there is a statement. */
    public ImpalaClient(ImpalaSettings settings, Ticker ticker) throws ConfigException {
        this.settings = settings;
        this.ticker = ticker;
        this.password = settings.passwordFile() == null ? null : readPassword(settings.passwordFile());
    }

    private static String readPassword(Path file) throws ConfigException {
        String password = ConfigFile.read(file).text().lines().findFirst().orElse("");
        if (password.isEmpty()) {
            throw new ConfigException(
                    List.of(new Problem(file.toString(), 0, "the file is empty; put the password on its first line")));
        }
        return password;
    }

    public void execute(String sql, Map<String, String> queryOptions) throws ImpalaException {
        Map<String, String> options = new HashMap<>(queryOptions);
        if (settings.syncDdl()) {
            options.put("SYNC_DDL", "true");
        }
        ImpalaSession kept = idle.pollFirst();
        if (kept != null && tryOn(kept, sql, options).isEmpty()) {
            return;
        }
        List<String> failures = new ArrayList<>();
        int first = preferred;
        for (int i = 0; i < settings.uris().size(); i++) {
            int index = (first + i) % settings.uris().size();
            HostAndPort coordinator = settings.uris().get(index);
            ImpalaSession session;
            try {
                session = new ImpalaSession(coordinator, settings, password);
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

    /** Returns why the session is of no use, if it is not. */
    private Optional<String> tryOn(ImpalaSession session, String sql, Map<String, String> options)
            throws ImpalaException {
        boolean usable = false;
        try {
            session.execute(sql, options, settings.statementTimeout(), ticker);
            usable = true;
            return Optional.empty();
        } catch (ImpalaException e) {
            usable = !e.says(DEAD_SESSION);
            if (usable) {
                throw e;
            }
            return Optional.of(describe(e));
        } catch (TException | TimeoutException e) {
            if (e instanceof TimeoutException || Throwables.getRootCause(e) instanceof SocketTimeoutException) {
                // It cannot be cancelled and may be running still, so it is not sent anywhere else just now.
                preferred = (settings.uris().indexOf(session.coordinator()) + 1)
                        % settings.uris().size();
                throw ImpalaException.noAnswer(
                        session.coordinator() + " did not finish it in time (impala.statement-timeout)");
            }
            return Optional.of(describe(e));
        } finally {
            if (usable) {
                idle.addFirst(session);
            } else {
                session.close();
            }
        }
    }

    private static String describe(Exception failure) {
        return Objects.requireNonNullElse(Throwables.getRootCause(failure).getMessage(), "it closed the connection");
    }

    @Override
    public void close() {
        for (ImpalaSession session = idle.pollFirst(); session != null; session = idle.pollFirst()) {
            session.close();
        }
    }
}
