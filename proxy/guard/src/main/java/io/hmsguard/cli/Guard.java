package io.hmsguard.cli;

import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import com.google.common.net.HostAndPort;
import io.hmsguard.admin.AdminAccess;
import io.hmsguard.admin.AdminServer;
import io.hmsguard.admin.Dashboard;
import io.hmsguard.admin.IncidentApi;
import io.hmsguard.admin.MonitoringApi;
import io.hmsguard.admin.PageRenderer;
import io.hmsguard.config.Caller;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.Values;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Failure;
import io.hmsguard.feature.Feature;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.incident.AuditLog;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentRecorder;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.RecordBuffer;
import io.hmsguard.load.LoadPolicy;
import io.hmsguard.metrics.BackgroundErrors;
import io.hmsguard.metrics.JvmMetrics;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.notify.Notifier;
import io.hmsguard.partition.PartitionLimits;
import io.hmsguard.partition.PartitionPolicy;
import io.hmsguard.policy.LivePolicy;
import io.hmsguard.policy.PolicyMetrics;
import io.hmsguard.relay.DeadlineTimer;
import io.hmsguard.relay.HealthCheck;
import io.hmsguard.relay.Relay;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.TokenTable;
import io.hmsguard.wire.SpoolSpace;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A whole guard. It wires the shared parts together, and builds the features that {@link Features} lists. */
public final class Guard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

    // The list of features passes these parts to the features' constructors.
    final Settings settings;
    final InstantSource clock;
    final Ticker ticker;
    final Metrics metrics = new Metrics();
    final UpstreamScheduler scheduler;
    final SpoolSpace spools;
    final LivePolicy policy;
    final StateStore store;
    final IncidentTracker incidents;
    final AuditLog auditLog;
    final Notifier notifier;
    final Credentials credentials;
    final HadoopFileSystems hadoop;
    final UpstreamConnector connector;

    private final Map<Features.Registration, Feature> features = new LinkedHashMap<>();
    private final BackgroundTasks tasks = new BackgroundTasks();
    private final IncidentRecorder recorder;

    private final DeadlineTimer deadlines;
    private final Relay relay;
    private final HealthCheck health;
    private final AdminServer admin;
    private final AtomicBoolean draining = new AtomicBoolean();
    private volatile Closeable jmx = () -> {};

    /** Checks the policy and the settings, and binds the Thrift port. Clients wait in the backlog until {@link #start}. */
    public Guard(Settings settings, InstantSource clock, Ticker ticker) throws ConfigException, IOException {
        this(settings, Features.ALL, clock, ticker);
    }

    Guard(Settings settings, List<Features.Registration> registrations, InstantSource clock, Ticker ticker)
            throws ConfigException, IOException {
        this.clock = clock;
        this.ticker = ticker;
        this.settings = settings;
        HadoopSite site = new HadoopSite(settings.relay());
        hadoop = new HadoopFileSystems(site);
        policy = new LivePolicy(
                settings.policy(),
                Features.policyReader(registrations),
                hadoop::demandFileSystem,
                clock,
                reload -> metrics.counter(PolicyMetrics.POLICY_RELOADS, reload).mark());
        metrics.declare(PolicyMetrics.POLICY_RELOADS, LivePolicy.Reload.values());
        metrics.gauge(
                PolicyMetrics.POLICY_VALID, () -> policy.status().problems().isEmpty() ? 1 : 0);
        JvmMetrics.register(metrics);
        BackgroundErrors.register(metrics);

        store = StateStore.forGuard(settings);
        RecordBuffer records = new RecordBuffer(metrics);
        recorder = new IncidentRecorder(records, store, settings.incidents(), clock, metrics);
        auditLog = new AuditLog(settings.incidents().auditLog(), metrics, ticker);
        notifier = new Notifier(settings.notifications(), metrics, clock);
        Consumer<Incident> audited = auditLog::add;
        incidents = new IncidentTracker(records, audited.andThen(notifier::incident), clock, ticker);

        credentials = Credentials.forGuard(
                settings.relay(),
                site,
                new TokenTable(store),
                Stream.of(settings.impala().tls(), settings.admin().tls())
                        .filter(Objects::nonNull)
                        .toList(),
                clock);
        Supplier<LoadPolicy> load = policy.section(LoadPolicy.class);
        scheduler = new UpstreamScheduler(() -> load.get().maxBytesInFlight(), this::maxInFlight, ticker);
        spools = new SpoolSpace(
                settings.stateDir().resolve("spool"), settings.limits().maxSpoolBytes());
        deadlines = new DeadlineTimer(ticker);
        connector = new UpstreamConnector(settings.metastore(), credentials, deadlines, clock);
        health = new HealthCheck(connector, credentials, metrics, ticker);
        for (Features.Registration registration : registrations) {
            features.put(registration, registration.constructor().construct(this));
        }
        admin = adminServer();
        UnaryOperator<Caller> grouping = caller -> policy.current().usesGroups() ? site.withGroups(caller) : caller;
        relay = new Relay(
                settings.relay(),
                credentials,
                grouping,
                connector,
                scheduler,
                spools,
                List.copyOf(features.values()),
                deadlines,
                metrics,
                ticker);
    }

    long maxInFlight() {
        return policy.current().section(PartitionPolicy.class).maxInFlight();
    }

    /** Returns a feature that comes earlier in the list, for one that depends on it. */
    <T extends Feature> T earlierFeature(Class<T> type) {
        return features.values().stream()
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElseThrow();
    }

    List<Failure> failures() {
        return features.values().stream()
                .flatMap(feature -> feature.failures().stream())
                .toList();
    }

    private AdminServer adminServer() throws ConfigException, IOException {
        List<Feature> inPolicyOrder = features.entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> entry.getKey().position()))
                .map(Map.Entry::getValue)
                .toList();
        AdminAccess access = new AdminAccess(settings, store, clock);
        PageRenderer renderer = new PageRenderer(access, health, policy, recorder, inPolicyOrder);
        IncidentApi incidentApi = new IncidentApi(store, settings.incidents().retention(), clock);
        MonitoringApi monitoring = new MonitoringApi(health, this::notReadyReason, metrics);
        Dashboard dashboard =
                new Dashboard(settings, policy, store, incidentApi, metrics, inPolicyOrder, renderer, clock);
        return new AdminServer(
                settings.admin().listen(),
                credentials.tls(settings.admin().tls()),
                access,
                renderer,
                List.of(monitoring::addTo, incidentApi::addTo, dashboard::addTo));
    }

    /** Clients are served first, since the dashboard takes another second to load. */
    public void start() throws IOException {
        try {
            store.demandAccess();
            features.values().forEach(Feature::start);
            tasks.repeat("watchdog", Duration.ofMillis(50), deadlines::sweep);
            tasks.repeat("scheduler", Duration.ofMillis(50), scheduler::tick);
            relay.start();
            tasks.repeat("departures", Duration.ofMillis(250), relay::noticeDepartures);
            tasks.repeat("policy-watch", Duration.ofMillis(500), policy::poll);
            health.checks().forEach(check -> tasks.repeat("health-check", Duration.ofSeconds(2), check));
            admin.start();
            health.demandMatchingSecurity();
        } catch (IOException e) {
            close();
            throw e;
        }
        try {
            PolicyLocation.store(settings);
            AdminLocation.store(settings, adminPort());
        } catch (IOException e) {
            LOG.warn(
                    "Cannot note the policy's and the admin port's locations in the state folder, so give commands --policy and --admin: {}",
                    e.toString());
        }
        jmx = JvmMetrics.publishOverJmx(metrics);
        tasks.repeat("recorder", Duration.ofMillis(250), recorder::flush);
        features.values().forEach(feature -> feature.scheduleTasks(tasks));
        if (store.isShared()) {
            tasks.repeat("tokens", Duration.ofMillis(500), credentials::followTokens);
        }
        tasks.repeat("credentials", Duration.ofSeconds(1), credentials::refresh);
        notifier.scheduleTasks(tasks, AdminLocation.forLinks(settings, adminPort()));
        tasks.repeat("audit-log", Duration.ofMillis(100), auditLog::flush);
        LOG.info("Guarding {} at thrift://{}", settings.metastore().uris(), withPort(settings.listen(), port()));
        LOG.info(
                "Dashboard at {}://{}",
                credentials.tls(settings.admin().tls()) == null ? "http" : "https",
                withPort(settings.admin().listen(), adminPort()));
        PartitionLimits defaults =
                policy.current().section(PartitionPolicy.class).defaults();
        LOG.info(
                "Policy: {}, mode {}, default limit {} partitions",
                settings.policy() == null ? "built in" : settings.policy(),
                Values.format(defaults.mode()),
                Values.format(defaults.maxPartitions()));
    }

    /** Returns why a new client could not be served now, or nothing if it could. */
    private Optional<String> notReadyReason() {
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
                Closer featureCloser = Closer.create();
                admin;
                Closeable published = jmx) {
            features.values().forEach(feature -> featureCloser.register(feature::close));
            relay.close();
            auditLog.flush();
            recorder.flush();
        } catch (IOException e) {
            LOG.warn("Stopped untidily: {}", e.getMessage());
        }
    }
}
