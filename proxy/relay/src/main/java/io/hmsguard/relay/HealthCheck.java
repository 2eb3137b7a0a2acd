package io.hmsguard.relay;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.SaslInitiator;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks each metastore whether it answers. An open port is not enough, since one that is out of memory keeps accepting.
 * Each check uses a new connection, as a new client would.
 */
public final class HealthCheck {
    private static final Logger LOG = LoggerFactory.getLogger(HealthCheck.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** The state is up if any metastore answered its last check. The detail says what is wrong with the others. */
    public record Health(boolean up, Duration latency, String detail) {}

    private static final Health UNCHECKED = new Health(false, Duration.ZERO, "");

    private final UpstreamConnector connector;
    private final Credentials credentials;
    private final Ticker ticker;
    private final List<UpstreamCheck> checks;

    public HealthCheck(UpstreamConnector connector, Credentials credentials, Metrics metrics, Ticker ticker) {
        this.connector = connector;
        this.credentials = credentials;
        this.ticker = ticker;
        this.checks =
                connector.upstreams().all().stream().map(UpstreamCheck::new).toList();
        metrics.gauge(RelayMetrics.METASTORE_UP, () -> health().up ? 1 : 0);
        metrics.gauge(
                RelayMetrics.METASTORES_FAILING,
                () -> checks.stream().filter(check -> !check.last.up).count());
        metrics.gauge(
                RelayMetrics.CREDENTIALS_FAILING, () -> credentials.problems().size());
        metrics.gauge(
                RelayMetrics.METASTORE_PING_SECONDS, () -> health().latency.toNanos() / 1e9);
    }

    /** Returns one check for each metastore. Each needs a thread of its own, so that a hung one delays no other. */
    public List<? extends Runnable> checks() {
        return checks;
    }

    public Health health() {
        List<Health> all = checks.stream().map(check -> check.last).toList();
        Health slowest = all.stream()
                .max(Comparator.comparing(Health::up).thenComparing(Health::latency))
                .orElse(UNCHECKED);
        String detail = all.stream()
                .map(Health::detail)
                .filter(problem -> !problem.isEmpty())
                .distinct()
                .collect(Collectors.joining("; "));
        return new Health(slowest.up, slowest.latency, slowest.up || !detail.isEmpty() ? detail : "not checked yet");
    }

    /** Returns why no call can be served, in words that are safe to show to anyone, or empty if calls can be served. */
    public Optional<String> obstacle() {
        boolean answers = health().up;
        return credentials.obstacle(answers).or(() -> {
            if (answers) {
                return Optional.empty();
            }
            return Optional.of(
                    checks.stream().anyMatch(check -> check.rejectsLogin)
                            ? credentials.ownPassword() == null
                                    ? "Kerberos authentication to the metastore fails"
                                    : "the metastore refuses the guard's password"
                            : "no metastore answers");
        });
    }

    /** Returns the problems of all credentials, even those that calls do not need. They name files and principals. */
    public List<String> credentialProblems() {
        return credentials.problems();
    }

    /** Returns whether the metastores have denied every attempt of the guard to act for a user. */
    public boolean actsForNobody() {
        return connector.actsForNobody();
    }

    /** Waits briefly for the first checks, and fails if a metastore asks for a login while the guard has none. */
    public void demandMatchingSecurity() throws IOException {
        List<CompletableFuture<String>> results = checks.stream()
                .map(check -> check.firstMismatch.copy().completeOnTimeout("", 2, TimeUnit.SECONDS))
                .toList();
        for (CompletableFuture<String> result : results) {
            if (!result.join().isEmpty()) {
                throw new IOException(result.join());
            }
        }
    }

    private final class UpstreamCheck implements Runnable {
        private final HostAndPort metastore;

        /** This holds the mismatch of security settings that the first check found, or an empty string. */
        private final CompletableFuture<String> firstMismatch = new CompletableFuture<>();

        private volatile Health last = UNCHECKED;
        private volatile boolean rejectsLogin;
        private boolean hasAnswered;

        UpstreamCheck(HostAndPort metastore) {
            this.metastore = metastore;
        }

        @Override
        public void run() {
            Health before = last;
            long start = ticker.read();
            try {
                ask();
                connector.upstreams().markHealthy(metastore);
                hasAnswered = true;
                firstMismatch.complete("");
                last = new Health(true, Duration.ofNanos(ticker.read() - start), "");
                if (!before.detail.isEmpty()) {
                    LOG.info("The metastore at {} answers again", metastore);
                }
            } catch (IOException e) {
                connector.upstreams().failedCheck(metastore);
                rejectsLogin = e instanceof ConnectionException failure
                        && failure.getCause() instanceof SaslInitiator.Rejected;
                String mismatch = hasAnswered ? "" : mismatchBehind(e);
                firstMismatch.complete(mismatch);
                last = new Health(
                        false, before.latency, mismatch.isEmpty() ? String.valueOf(e.getMessage()) : mismatch);
                if (before.detail.isEmpty()) {
                    LOG.warn("{}: {}", health().up ? "Using the other metastores" : "Not ready", last.detail);
                }
            }
        }

        private void ask() throws IOException {
            connector.withOwnConnectionTo(metastore, TIMEOUT, client -> {
                // Every version has getStatus, and it leaves no line in the metastore's audit log.
                client.run("getStatus", Struct.EMPTY);
                return client;
            });
        }

        private String mismatchBehind(IOException failure) {
            boolean hungUp = failure instanceof ConnectionException lost
                    && (lost.kind() == ConnectionException.FailureKind.LOST
                            || lost.kind() == ConnectionException.FailureKind.GARBLED);
            return hungUp && connector.isUnexpectedlySecured(metastore)
                    ? "the metastore at " + metastore
                            + " asks for a login. For Kerberos, set metastore.principal, kerberos.principal and kerberos.keytab. For passwords, set metastore.user and metastore.password-file"
                    : "";
        }
    }
}
