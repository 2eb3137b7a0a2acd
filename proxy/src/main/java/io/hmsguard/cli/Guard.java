package io.hmsguard.cli;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.admin.AdminServer;
import io.hmsguard.admin.Sources;
import io.hmsguard.compat.OldClientFilters;
import io.hmsguard.compat.RemovedTableMethods;
import io.hmsguard.config.Caller;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.LivePolicy;
import io.hmsguard.config.PolicyLocation;
import io.hmsguard.config.Settings;
import io.hmsguard.config.Values;
import io.hmsguard.files.Hadoop;
import io.hmsguard.freshness.Freshness;
import io.hmsguard.incident.AuditLog;
import io.hmsguard.incident.Incidents;
import io.hmsguard.incident.Journal;
import io.hmsguard.incident.Recorder;
import io.hmsguard.metrics.BackgroundErrors;
import io.hmsguard.metrics.JvmMetrics;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.partition.PartitionGuard;
import io.hmsguard.partition.TableInspector;
import io.hmsguard.relay.Dialer;
import io.hmsguard.relay.HealthCheck;
import io.hmsguard.relay.Interceptor;
import io.hmsguard.relay.Relay;
import io.hmsguard.relay.Watchdog;
import io.hmsguard.schema.SchemaGuard;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.store.StateStore;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A whole guard. This is the one place where its parts are wired together. */
public final class Guard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

    private final Settings settings;
    private final Metrics metrics = new Metrics();
    private final Chores chores = new Chores();
    private final LivePolicy policy;
    private final StateStore store;
    private final Recorder recorder;
    private final AuditLog auditLog;
    private final Credentials credentials;
    private final Hadoop hadoop;
    private final SchemaGuard schemas;
    private final Freshness freshness;
    private final Watchdog watchdog;
    private final Relay relay;
    private final HealthCheck health;
    private final AdminServer admin;
    private final AtomicBoolean draining = new AtomicBoolean();
    private volatile Closeable jmx = () -> {};

    /** Checks the policy and the settings, and binds the Thrift port. Clients wait in the backlog until {@link #start}. */
    public Guard(Settings settings, InstantSource clock, Ticker ticker) throws ConfigException, IOException {
        this.settings = settings;
        HadoopSite site = new HadoopSite(settings);
        hadoop = new Hadoop(site);
        policy = new LivePolicy(
                settings.policy(),
                hadoop::demandFileSystem,
                clock,
                reload -> metrics.counter(Metric.POLICY_RELOADS, reload).mark());
        metrics.declare(Metric.POLICY_RELOADS, LivePolicy.Reload.values());
        metrics.gauge(Metric.POLICY_VALID, () -> policy.status().problems().isEmpty() ? 1 : 0);
        JvmMetrics.register(metrics);
        BackgroundErrors.register(metrics);

        store = StateStore.forGuard(settings);
        Journal journal = new Journal(metrics);
        recorder = new Recorder(journal, store, settings.incidents(), clock, metrics);
        auditLog = new AuditLog(settings.incidents().auditLog(), metrics, ticker);
        Incidents incidents = new Incidents(journal, auditLog::add, clock, ticker);

        credentials = Credentials.forGuard(settings, site, store, clock);
        schemas = new SchemaGuard(
                settings, () -> policy.current().schemas(), hadoop, store, incidents, metrics, clock, ticker);
        watchdog = new Watchdog(ticker);
        Dialer dialer = new Dialer(settings.metastore(), credentials, watchdog, clock);
        freshness = new Freshness(
                settings,
                () -> policy.current().freshness(),
                store,
                dialer,
                credentials,
                hadoop,
                schemas,
                metrics,
                clock,
                ticker);
        // Freshness follows the features that may refuse a write, so that it sees only those that reach the metastore.
        List<Interceptor.Factory> features = List.of(
                schemas,
                connection -> List.of(new OldClientFilters(connection)),
                new PartitionGuard(settings, policy::current, incidents, metrics, ticker),
                freshness,
                connection -> List.of(new RemovedTableMethods(connection)));

        health = new HealthCheck(dialer, credentials, metrics, ticker);
        admin = new AdminServer(
                new Sources(
                        settings,
                        policy,
                        store,
                        recorder,
                        health,
                        this::obstacle,
                        new TableInspector(dialer, ticker),
                        schemas,
                        freshness,
                        metrics,
                        clock),
                credentials.adminTls());
        UnaryOperator<Caller> grouping = caller -> policy.current().usesGroups() ? site.withGroups(caller) : caller;
        relay = new Relay(settings, credentials, grouping, dialer, features, watchdog, metrics, ticker);
    }

    /** Clients are served first, since the dashboard takes another second to load. */
    public void start() throws IOException {
        try {
            store.demandAccess();
            freshness.start();
            chores.repeat("watchdog", Duration.ofMillis(50), watchdog::sweep);
            relay.start();
            chores.repeat("departures", Duration.ofMillis(250), relay::noticeDepartures);
            chores.repeat("policy-watch", Duration.ofMillis(500), policy::poll);
            chores.repeat("schema-recheck", Duration.ofMillis(100), schemas::recheck);
            health.checks().forEach(check -> chores.repeat("health-check", Duration.ofSeconds(2), check));
            admin.start();
            health.demandMatchingSecurity();
        } catch (IOException e) {
            close();
            throw e;
        }
        try {
            PolicyLocation.store(settings);
        } catch (IOException e) {
            LOG.warn(
                    "Cannot note the policy's location in the state folder, so give suggest --policy: {}",
                    e.toString());
        }
        jmx = JvmMetrics.publishOverJmx(metrics);
        chores.repeat("recorder", Duration.ofMillis(250), recorder::flush);
        chores.repeat("schema-history", Duration.ofMillis(250), schemas::flush);
        chores.repeat("freshness", Duration.ofMillis(50), freshness::tick);
        if (store.isShared()) {
            chores.repeat("election", Duration.ofSeconds(1), freshness::elect);
            chores.repeat("tokens", Duration.ofMillis(500), credentials::followTokens);
        }
        chores.repeat("credentials", Duration.ofSeconds(1), credentials::refresh);
        chores.repeat("audit-log", Duration.ofMillis(100), auditLog::flush);
        LOG.info("Guarding {} at thrift://{}", settings.metastore().uris(), withPort(settings.listen(), port()));
        LOG.info(
                "Dashboard at {}://{}",
                credentials.adminTls() == null ? "http" : "https",
                withPort(settings.admin().listen(), adminPort()));
        LOG.info(
                "Policy: {}, mode {}, default limit {} partitions",
                settings.policy() == null ? "built in" : settings.policy(),
                Values.format(policy.current().defaults().mode()),
                Values.format(policy.current().defaults().maxPartitions()));
    }

    /** Why a new client could not be served now; empty if it could. */
    private Optional<String> obstacle() {
        if (draining.get()) {
            return Optional.of("stopping");
        }
        return health.obstacle()
                .or(() -> relay.isFull() ? Optional.of("full: limits.max-connections are open") : Optional.empty());
    }

    private static HostAndPort withPort(HostAndPort address, int port) {
        return HostAndPort.fromParts(address.getHost(), port);
    }

    public int port() {
        return relay.port();
    }

    public int adminPort() {
        return admin.port();
    }

    public void reloadPolicy() {
        policy.reloadNow();
    }

    /** Stops being ready, and returns when the calls in progress have ended or their time is up. */
    public void drain() throws IOException, InterruptedException {
        Settings.Drain drain = settings.drain();
        draining.set(true);
        LOG.info(
                "Stopping. Calls in progress have {} to finish",
                Values.format(drain.notice().plus(drain.timeout())));
        Thread.sleep(drain.notice().toMillis());
        long unfinished = relay.drain(drain.timeout());
        if (unfinished > 0) {
            LOG.warn("Calls that did not finish, whose clients see a lost connection: {} (drain.timeout)", unfinished);
        }
    }

    @Override
    public void close() {
        chores.close();
        try (store;
                credentials;
                hadoop;
                schemas;
                freshness;
                admin;
                Closeable published = jmx) {
            relay.close();
            auditLog.flush();
            recorder.flush();
            schemas.flush();
        } catch (IOException e) {
            LOG.warn("Stopped untidily: {}", e.getMessage());
        }
    }
}
