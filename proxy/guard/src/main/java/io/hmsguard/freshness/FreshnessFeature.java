package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.config.ConfigException;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Failure;
import io.hmsguard.feature.Feature;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.impala.ImpalaClient;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.schema.SchemaFeature;
import io.hmsguard.security.Credentials;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.LeaderLease;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.net.NetUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The feature that keeps Impala fresh. Work passes through three stored stages, so a crash repeats some and loses none:
 *
 * <pre>
 * push, inotify ── notices ─┐
 * poll, sweep ──────────────┴─ FolderScan ── folders ── FolderRefresher ─┐
 * writes through the guard, changed schemas ─────────────────────────────┴─ RefreshQueue ── Impala
 * </pre>
 *
 * <p>Every guard feeds writes and pushed rolls in. The rest is done by one, the elected {@link Watcher}. A write
 * is stored only after its client has the reply, and {@link CrashRecovery} makes up for a crash in between.
 */
public final class FreshnessFeature implements Feature {
    private static final Logger LOG = LoggerFactory.getLogger(FreshnessFeature.class);

    private record ElectedWatcher(LeaderLease lease, Watcher watcher) {}

    private final Settings settings;
    private final StateStore store;
    private final Supplier<FreshnessPolicy> policies;
    private final InstantSource clock;
    private final BiFunction<LeaderLease, String, Watcher> newWatcher;
    private final ThrottledLog log;
    private final WriteBuffer writes;
    private final WrittenPartitions partitions;
    private final UnstoredWritesMarker marker;
    private final RemoteWatcherView remoteView;
    private final ImpalaClient impala;
    private volatile @Nullable ElectedWatcher elected;
    private volatile String electionProblem = "";
    private boolean closed;

    public FreshnessFeature(
            Settings settings,
            Supplier<FreshnessPolicy> policies,
            StateStore store,
            UpstreamConnector connector,
            Credentials credentials,
            HadoopFileSystems hadoop,
            SchemaFeature schemas,
            Metrics metrics,
            InstantSource clock,
            Ticker ticker)
            throws ConfigException {
        this.settings = settings;
        this.store = store;
        this.policies = policies;
        this.clock = clock;
        RefreshQueue queue = new RefreshQueue(settings.impala().isUsed(), clock);
        CatalogConnector metastore = new CatalogConnector(connector);
        log = new ThrottledLog(FreshnessFeature.class, ticker);
        writes = new WriteBuffer(store, queue, metrics, clock);
        partitions = new WrittenPartitions(policies, store);
        marker = new UnstoredWritesMarker(store, queue, log, clock, ticker, store.isShared(), settings.stateDir());
        remoteView = new RemoteWatcherView(store, clock);
        impala = new ImpalaClient(settings.impala(), credentials, ticker);
        newWatcher = (lease, name) -> {
            WatchedTables tables =
                    new WatchedTables(policies, lease, queue, metastore, hadoop, schemas, log, clock, ticker);
            FileWatch files = new FileWatch(lease, queue, metastore, hadoop, metrics, log, clock, ticker);
            StatementSender sender = new StatementSender(lease, metrics, clock, settings.impala(), impala);
            RefreshDispatcher dispatcher = new RefreshDispatcher(
                    lease, queue, metastore, schemas, clock, ticker, tables, settings.impala(), sender);
            CrashRecovery recovery =
                    new CrashRecovery(policies, lease, queue, clock, ticker, marker.id(), store.isShared());
            return new Watcher(
                    policies,
                    lease,
                    queue,
                    schemas,
                    clock,
                    ticker,
                    name,
                    store.isShared(),
                    tables,
                    files,
                    dispatcher,
                    recovery);
        };
        if (!store.isShared()) {
            elect();
        }
        FreshnessMetrics.register(metrics, this::watcherView, clock);
    }

    private WatcherView watcherView() {
        ElectedWatcher held = elected;
        return held == null ? remoteView : held.watcher;
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(new WriteEffectsFilter(
                policies, clock, this::watcherView, writes, partitions, settings.catalogUsers(), connection));
    }

    @Override
    public void start() {
        marker.start();
    }

    @Override
    public void scheduleTasks(BackgroundTasks tasks) {
        tasks.repeat("freshness", Duration.ofMillis(50), this::startDueWork);
        if (store.isShared()) {
            tasks.repeat("election", Duration.ofSeconds(1), this::elect);
        }
    }

    @Override
    public void addRoutes(RoutesConfig routes, PageWriter pages) {
        new FreshnessRoutes(this, policies, settings.impala(), store, log).addTo(routes, pages);
    }

    @Override
    public List<NavigationLink> navigation() {
        return List.of(new NavigationLink("Freshness", "/freshness"));
    }

    /** Only the watcher reports, so that a fleet sends each message once. */
    @Override
    public List<Failure> failures() {
        ElectedWatcher held = elected;
        if (held == null) {
            return List.of();
        }
        WatcherStatus status = held.watcher.status();
        Stream<Failure> tables = status.tables().stream()
                .map(table -> new Failure(
                        "The freshness of " + table.name(), String.join("; ", table.problems()), "/freshness"));
        return Stream.concat(Stream.of(new Failure("Watching tables", status.problem(), "/freshness")), tables)
                .filter(failure -> !failure.reason().isEmpty())
                .toList();
    }

    private void startDueWork() {
        ElectedWatcher held = elected;
        impala.closeIdleSessions();
        try {
            marker.renew();
            writes.flush();
            partitions.flush();
            if (held != null) {
                held.watcher.tick();
            }
        } catch (StoreException e) {
            // Nothing is lost by waiting, and the recorder of incidents reports the store's state.
        }
    }

    /** Keeps the watcher's lease, or takes it if it is free. */
    private void elect() {
        ElectedWatcher held = elected;
        if (held != null && !held.lease.lasts()) {
            LOG.warn("This guard has lost its connection to the database, and is the watcher no more");
            elected = null;
            held.watcher.close();
        }
        try {
            if (elected == null) {
                store.elect().ifPresent(this::becomeWatcher);
            }
            if (elected == null) {
                remoteView.refresh();
            }
            electionProblem = "";
        } catch (StoreException e) {
            if (electionProblem.isEmpty()) {
                LOG.warn("This guard cannot stand for watcher: {}", e.getMessage());
            }
            electionProblem = String.valueOf(e.getMessage());
        }
    }

    private synchronized void becomeWatcher(LeaderLease lease) {
        if (!closed) {
            String name = store.isShared()
                    ? NetUtils.getLocalHostname() + ":" + settings.listen().getPort()
                    : "";
            elected = new ElectedWatcher(lease, newWatcher.apply(lease, name));
            if (store.isShared()) {
                LOG.info("This guard is now the one that watches files and refreshes Impala");
            }
        }
    }

    /**
     * Stores notices of rolled files. Returns how many of them a watched table would read; the others are ignored.
     *
     * @throws IOException if the notices cannot be stored now
     */
    int push(List<RollRequest.AnnouncedFile> files) throws IOException {
        return new PushedRolls(store, clock, watcherView()).store(files);
    }

    /** Returns why the tables cannot be read or no watcher can be elected, or an empty string. */
    String problem() {
        return electionProblem.isEmpty() ? watcherView().status().problem() : electionProblem;
    }

    /** Returns the host and port of the latest watcher, or an empty string if this guard is alone. */
    String watcher() {
        return watcherView().status().guard();
    }

    List<TableStatus> status() throws StoreException {
        Map<TableName, Instant> lastRolls = store.read(WatchedTableRows::lastRolls);
        Map<TableName, Instant> lastSweeps = store.read(WatchedTableRows::lastSweeps);
        WatcherView watcherView = watcherView();
        PendingWork backlog = watcherView.backlog();
        Instant now = clock.instant();
        return watcherView.status().tables().stream()
                .map(table -> new TableStatus(
                        table.name(),
                        table.rule(),
                        table.watch(),
                        lastRolls.get(table.name()),
                        lastSweeps.get(table.name()),
                        backlog.of(table.name()).lag(now),
                        backlog.of(table.name()).items(),
                        table.problems(),
                        table.findings(),
                        table.findingCount(),
                        table.checked(),
                        table.inFlight()))
                .toList();
    }

    @Override
    public synchronized void close() throws StoreException {
        closed = true;
        ElectedWatcher held = elected;
        try (impala;
                Watcher watcher = held == null ? null : held.watcher) {
            boolean quiet = !writes.hasCallsUnderWay();
            writes.flush();
            if (quiet) {
                marker.endCleanly();
            }
            partitions.flush();
        }
    }
}
