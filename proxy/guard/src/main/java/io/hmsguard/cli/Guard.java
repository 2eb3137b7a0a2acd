package io.hmsguard.cli;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.admin.AdminServer;
import io.hmsguard.admin.Sources;
import io.hmsguard.compat.OldClientFilters;
import io.hmsguard.compat.RemovedTableMethods;
import io.hmsguard.config.Caller;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.Values;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.freshness.FreshnessFeature;
import io.hmsguard.incident.AuditLog;
import io.hmsguard.incident.IncidentRecorder;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.RecordBuffer;
import io.hmsguard.metrics.BackgroundErrors;
import io.hmsguard.metrics.JvmMetrics;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.partition.PartitionFeature;
import io.hmsguard.partition.TableInspector;
import io.hmsguard.policy.LivePolicy;
import io.hmsguard.policy.PolicyMetrics;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.DeadlineTimer;
import io.hmsguard.relay.HealthCheck;
import io.hmsguard.relay.Relay;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.relay.UpstreamScheduler;
import io.hmsguard.schema.SchemaFeature;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.TokenTable;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A whole guard. This is the one place where its parts are wired together. */
public final class Guard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

    private final Settings settings;
    private final Metrics metrics = new Metrics();
    private final BackgroundTasks tasks = new BackgroundTasks();
    private final LivePolicy policy;
    private final StateStore store;
    private final IncidentRecorder recorder;
    private final AuditLog auditLog;
    private final Credentials credentials;
    private final HadoopFileSystems hadoop;
    private final SchemaFeature schemas;
    private final FreshnessFeature freshness;
    private final DeadlineTimer deadlines;
    private final Relay relay;
    private final HealthCheck health;
    private final AdminServer admin;
    private final AtomicBoolean draining = new AtomicBoolean();
    private volatile Closeable jmx = () -> {};

    /** Checks the policy and the settings, and binds the Thrift port. Clients wait in the backlog until {@link #start}. */
    public Guard(Settings settings, InstantSource clock, Ticker ticker) throws ConfigException, IOException {
        this.settings = settings;
        HadoopSite site = new HadoopSite(settings.relay());
        hadoop = new HadoopFileSystems(site);
        policy = new LivePolicy(
                settings.policy(),
                hadoop::demandFileSystem,
                clock,
                reload -> metrics.counter(PolicyMetrics.POLICY_RELOADS, reload).mark());
        metrics.declare(PolicyMetrics.POLICY_RELOADS, LivePolicy.Reload.values());
        metrics.gauge(
                PolicyMetrics.POLICY_VALID, () -> policy.status().problems().isEmpty() ? 1 : 0);
        JvmMetrics.register(metrics);
        BackgroundErrors.register(metrics);

        store = StateStore.forGuard(settings);
        RecordBuffer journal = new RecordBuffer(metrics);
        recorder = new IncidentRecorder(journal, store, settings.incidents(), clock, metrics);
        auditLog = new AuditLog(settings.incidents().auditLog(), metrics, ticker);
        IncidentTracker incidents = new IncidentTracker(journal, auditLog::add, clock, ticker);

        credentials = Credentials.forGuard(
                settings.relay(),
                site,
                new TokenTable(store),
                Stream.of(settings.impala().tls(), settings.admin().tls())
                        .filter(Objects::nonNull)
                        .toList(),
                clock);
        schemas = new SchemaFeature(
                settings, () -> policy.current().schemas(), hadoop, store, incidents, metrics, clock, ticker);
        deadlines = new DeadlineTimer(ticker);
        UpstreamConnector connector = new UpstreamConnector(settings.metastore(), credentials, deadlines, clock);
        freshness = new FreshnessFeature(
                settings,
                () -> policy.current().freshness(),
                store,
                connector,
                credentials,
                hadoop,
                schemas,
                metrics,
                clock,
                ticker);
        // Freshness follows the features that may refuse a write, so that it sees only those that reach the metastore.
        List<CallFilter.Factory> features = List.of(
                schemas,
                connection -> List.of(new OldClientFilters(connection), new RemovedTableMethods()),
                new PartitionFeature(settings, new UpstreamScheduler(), policy::current, incidents, metrics, ticker),
                freshness);

        health = new HealthCheck(connector, credentials, metrics, ticker);
        admin = new AdminServer(
                new Sources(
                        settings,
                        policy,
                        store,
                        recorder,
                        health,
                        this::obstacle,
                        new TableInspector(connector, ticker),
                        schemas,
                        freshness,
                        metrics,
                        clock),
                credentials.tls(settings.admin().tls()));
        UnaryOperator<Caller> grouping = caller -> policy.current().usesGroups() ? site.withGroups(caller) : caller;
        relay = new Relay(settings.relay(), credentials, grouping, connector, features, deadlines, metrics, ticker);
    }

    /** Clients are served first, since the dashboard takes another second to load. */
    public void start() throws IOException {
        try {
            store.demandAccess();
            freshness.start();
            tasks.repeat("watchdog", Duration.ofMillis(50), deadlines::sweep);
            relay.start();
            tasks.repeat("departures", Duration.ofMillis(250), relay::noticeDepartures);
            tasks.repeat("policy-watch", Duration.ofMillis(500), policy::poll);
            tasks.repeat("schema-recheck", Duration.ofMillis(100), schemas::recheck);
            health.checks().forEach(check -> tasks.repeat("health-check", Duration.ofSeconds(2), check));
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
        tasks.repeat("recorder", Duration.ofMillis(250), recorder::flush);
        tasks.repeat("schema-history", Duration.ofMillis(250), schemas::flush);
        tasks.repeat("freshness", Duration.ofMillis(50), freshness::tick);
        if (store.isShared()) {
            tasks.repeat("election", Duration.ofSeconds(1), freshness::elect);
            tasks.repeat("tokens", Duration.ofMillis(500), credentials::followTokens);
        }
        tasks.repeat("credentials", Duration.ofSeconds(1), credentials::refresh);
        tasks.repeat("audit-log", Duration.ofMillis(100), auditLog::flush);
        LOG.info("Guarding {} at thrift://{}", settings.metastore().uris(), withPort(settings.listen(), port()));
        LOG.info(
                "Dashboard at {}://{}",
                credentials.tls(settings.admin().tls()) == null ? "http" : "https",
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
        tasks.close();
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
