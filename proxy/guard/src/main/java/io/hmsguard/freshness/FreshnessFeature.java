package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.config.ConfigException;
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
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.net.NetUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The feature that keeps Impala fresh. Work passes through three stored stages, so a crash repeats some and loses none:
 *
 * <pre>
 * push, inotify ── notices ─┐
 * poll, sweep ──────────────┴─ Scan ── folders ── Registrar ─┐
 * writes through the guard, changed schemas ─────────────────┴─ outbox ── Dispatcher ── Impala
 * </pre>
 *
 * <p>Every guard feeds writes and pushed rolls in. The rest is done by one, the elected {@link Watcher}. A write
 * is stored only after its client has the reply, and {@link CrashRecovery} makes up for a crash in between.
 */
public final class FreshnessFeature implements CallFilter.Factory, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FreshnessFeature.class);

    private record Office(LeaderLease term, Watcher watcher) {}

    private final Settings settings;
    private final StateStore store;
    private final Context context;
    private final WriteBuffer feed;
    private final WrittenPartitions partitions;
    private final UnstoredWritesMarker run;
    private final RemoteWatcherView remoteView;
    private final ImpalaClient impala;
    private volatile @Nullable Office office;
    private volatile String electionProblem = "";
    private boolean closed;

    public FreshnessFeature(
            Settings settings,
            Supplier<FreshnessPolicy> policy,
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
        context = new Context(
                policy,
                store,
                new RefreshQueue(settings.impala().isUsed()),
                connector,
                hadoop,
                schemas,
                metrics,
                new ThrottledLog(FreshnessFeature.class, ticker),
                clock,
                ticker);
        feed = new WriteBuffer(context);
        partitions = new WrittenPartitions(context);
        run = new UnstoredWritesMarker(context, store.isShared(), settings.stateDir());
        remoteView = new RemoteWatcherView(context);
        impala = new ImpalaClient(settings.impala(), credentials, ticker);
        if (!store.isShared()) {
            elect();
        }
        FreshnessMetrics.register(metrics, this::watcherView, clock);
    }

    private WatcherView watcherView() {
        Office held = office;
        return held == null ? remoteView : held.watcher;
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(new WriteEffectsFilter(
                context, this::watcherView, feed, partitions, settings.catalogUsers(), connection));
    }

    /** Its owner calls it before the first client is served. */
    public void start() {
        run.start();
    }

    /** Starts whatever is due. Its owner calls it several times a second. */
    public void tick() {
        Office held = office;
        impala.closeIdleSessions();
        try {
            run.renew();
            feed.flush();
            partitions.flush();
            if (held != null) {
                held.watcher.tick();
            }
        } catch (StoreException e) {
            // Nothing is lost by waiting, and the recorder of incidents reports the store's state.
        }
    }

    /** Keeps the watcher's office, or takes it if it is free. In a fleet, its owner calls it every second. */
    public void elect() {
        Office held = office;
        if (held != null && !held.term.lasts()) {
            LOG.warn("This guard has lost its connection to the database, and is the watcher no more");
            office = null;
            held.watcher.close();
        }
        try {
            if (office == null) {
                store.elect().ifPresent(this::takeOffice);
            }
            if (office == null) {
                remoteView.look();
            }
            electionProblem = "";
        } catch (StoreException e) {
            if (electionProblem.isEmpty()) {
                LOG.warn("This guard cannot stand for watcher: {}", e.getMessage());
            }
            electionProblem = String.valueOf(e.getMessage());
        }
    }

    private synchronized void takeOffice(LeaderLease term) {
        if (!closed) {
            String name = store.isShared()
                    ? NetUtils.getLocalHostname() + ":" + settings.listen().getPort()
                    : "";
            office = new Office(
                    term, new Watcher(context.on(term), name, run.id(), store.isShared(), settings.impala(), impala));
            if (store.isShared()) {
                LOG.info("This guard is now the one that watches files and refreshes Impala");
            }
        }
    }

    /**
     * Stores word of rolled files. Returns how many of them a watched table would read; the others are ignored.
     *
     * @throws IOException if it cannot be stored now
     */
    public int push(List<String> paths) throws IOException {
        return new PushedRolls(context, watcherView()).store(paths);
    }

    /** Why the tables cannot be read from the metastore, or no watcher be elected; empty if all is well. */
    public String problem() {
        return electionProblem.isEmpty() ? watcherView().bulletin().problem() : electionProblem;
    }

    /** The host and port of the guard that is, or last was, the watcher; empty if this guard is alone. */
    public String watcher() {
        return watcherView().bulletin().guard();
    }

    public List<TableStatus> status() throws StoreException {
        Map<TableName, Instant> lastRolls = context.store().read(WatchedTableRows::lastRolls);
        WatcherView watcherView = watcherView();
        PendingWork backlog = watcherView.backlog();
        Instant now = context.clock().instant();
        return watcherView.bulletin().tables().stream()
                .map(table -> new TableStatus(
                        table.name(),
                        table.rule(),
                        table.watch(),
                        lastRolls.get(table.name()),
                        backlog.of(table.name()).lag(now),
                        backlog.of(table.name()).items(),
                        table.problems(),
                        table.findings(),
                        table.findingCount()))
                .toList();
    }

    @Override
    public synchronized void close() throws StoreException {
        closed = true;
        Office held = office;
        try (impala;
                Watcher watcher = held == null ? null : held.watcher) {
            boolean quiet = !feed.hasCallsUnderWay();
            feed.flush();
            if (quiet) {
                run.endCleanly();
            }
            partitions.flush();
        }
    }
}
