package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.FreshnessPolicy;
import io.hmsguard.config.Location;
import io.hmsguard.config.Settings;
import io.hmsguard.config.Values;
import io.hmsguard.files.Hadoop;
import io.hmsguard.files.Workers;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Dialer;
import io.hmsguard.relay.Interceptor;
import io.hmsguard.schema.SchemaGuard;
import io.hmsguard.security.Credentials;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The feature that keeps Impala fresh. Work passes through three stored stages, so a crash repeats some and loses none:
 *
 * <pre>
 * push, inotify ── notices ─┐
 * poll, sweep ──────────────┴─ Scan ── folders ── Registrar ─┐
 * writes through the guard, changed schemas ─────────────────┴─ outbox ── Dispatcher ── Impala
 * </pre>
 */
public final class Freshness implements Interceptor.Factory, AutoCloseable {
    private static final int MAX_NOTICES = 100_000;

    private final Context context;
    private final Set<String> catalogUsers;
    private final TableDirectory directory;
    private final WriteFeed feed;
    private final FileWatch files;
    private final Dispatcher dispatcher;
    private final Workers directoryThread = new Workers("freshness-tables", 1);
    private volatile Backlog backlog = Backlog.EMPTY;
    private boolean mayHaveWork = true;

    public Freshness(
            Settings settings,
            Supplier<FreshnessPolicy> policy,
            StateStore store,
            Dialer dialer,
            Credentials credentials,
            Hadoop hadoop,
            SchemaGuard schemas,
            Metrics metrics,
            InstantSource clock,
            Ticker ticker)
            throws ConfigException {
        context = new Context(
                policy,
                store,
                new Outbox(settings.impala().isUsed()),
                dialer,
                hadoop,
                schemas,
                metrics,
                new ThrottledLog(Freshness.class, ticker),
                clock,
                ticker);
        catalogUsers = settings.catalogUsers();
        directory = new TableDirectory(context);
        feed = new WriteFeed(context);
        files = new FileWatch(context);
        dispatcher = new Dispatcher(context, directory, settings.impala(), credentials);
        metrics.declare(Metric.ROLLS, Scan.Purpose.values());
        metrics.declare(Metric.SCANS, Scan.Purpose.values());
        metrics.counter(Metric.PARTITIONS_ADDED);
        metrics.gauge(Metric.WATCHED_TABLES, () -> directory.all().size());
        metrics.gauge(
                Metric.FRESHNESS_LAG_SECONDS, () -> backlog.lag(clock.instant()).toMillis() / 1e3);
        metrics.gauge(Metric.FRESHNESS_PENDING, () -> backlog.items());
        metrics.gauge(
                Metric.FRESHNESS_FAILING,
                () -> directory.all().stream()
                                .filter(table -> !problemsOf(table.name).isEmpty())
                                .count()
                        + (problem().isEmpty() ? 0 : 1));
        metrics.gauge(
                Metric.FRESHNESS_FINDINGS,
                () -> directory.all().stream()
                        .mapToInt(table -> table.findings.count())
                        .sum());
    }

    @Override
    public List<Interceptor> open(Connection connection) {
        return List.of(new WriteWatcher(context, directory, feed, catalogUsers, connection));
    }

    /** Starts whatever is due. Its owner calls it several times a second. */
    public synchronized void tick() {
        directory.tick(directoryThread::submit);
        boolean hasRules = !context.policy().get().rules().isEmpty();
        try {
            feed.flush();
            if (hasRules || mayHaveWork) {
                noteChangedSchemas();
                backlog = context.store()
                        .read(handle -> Backlog.read(handle, context.clock().instant()))
                        .ofWatched(name ->
                                directory.find(name).flatMap(WatchedTable::root).isPresent());
                mayHaveWork = hasRules || backlog.items() > 0;
                files.tick(directory.all(), backlog);
                dispatcher.tick(backlog);
            }
        } catch (StoreException e) {
            // Nothing is lost by waiting, and the recorder of incidents reports the store's state.
        }
    }

    /** Another URL is a change to the table, which is seen to as such. */
    private void noteChangedSchemas() throws StoreException {
        for (WatchedTable table : directory.all()) {
            String now =
                    context.schemas().cachedVersionOf(table.definition.table()).orElse(table.schema);
            // A file that cannot be read just now has not changed for that.
            if (!table.schema.startsWith(now)) {
                boolean overwritten = table.schema.startsWith(now.substring(0, now.lastIndexOf(' ') + 1));
                context.store().write(handle -> {
                    WatchTable.setSchema(handle, table.name, now);
                    if (overwritten) {
                        context.outbox()
                                .add(
                                        handle,
                                        Effect.on(table.name, Effect.Kind.TABLE),
                                        context.clock().instant());
                    }
                });
                table.schema = now;
            }
        }
    }

    /**
     * Stores word of rolled files. Returns how many of them a watched table would read; the others are ignored.
     *
     * @throws IOException if it cannot be stored now
     */
    public int push(List<String> paths) throws IOException {
        if (!directory.awaitListing()) {
            throw new IOException("the guard has not read its tables from the metastore yet");
        }
        List<List<Notices.Notice>> notices = paths.stream()
                .map(path -> Location.parse(path).stream()
                        .flatMap(file -> Notices.about(file, directory.all()))
                        .toList())
                .filter(found -> !found.isEmpty())
                .toList();
        boolean stored = notices.isEmpty()
                || context.store().update(handle -> {
                    boolean room = Notices.count(handle) < MAX_NOTICES;
                    if (room) {
                        notices.forEach(found ->
                                Notices.add(handle, found, context.clock().instant()));
                    }
                    return room;
                });
        if (!stored) {
            throw new IOException(Values.format(MAX_NOTICES) + " folders are waiting to be looked at already");
        }
        return notices.size();
    }

    /** Why the tables cannot be read from the metastore; empty if they can. */
    public String problem() {
        return directory.problem();
    }

    public List<TableStatus> status() throws StoreException {
        Map<TableName, Instant> lastRolls = context.store().read(WatchTable::lastRolls);
        Backlog current = backlog;
        Instant now = context.clock().instant();
        return Stream.concat(
                        directory.all().stream().map(table -> table.name),
                        current.tablesAt(Backlog.Stage.OUTBOX).stream())
                .distinct()
                .map(name -> {
                    Optional<WatchedTable> table = directory.find(name);
                    return new TableStatus(
                            name,
                            table.map(it -> it.rule.name()).orElse(""),
                            table.filter(it -> it.root().isPresent())
                                    .map(it -> Values.format(it.rule.watch()))
                                    .orElse("none"),
                            lastRolls.get(name),
                            current.of(name).lag(now),
                            current.of(name).items(),
                            problemsOf(name),
                            table.map(it -> it.findings.items()).orElse(List.of()),
                            table.map(it -> it.findings.count()).orElse(0));
                })
                .toList();
    }

    private List<String> problemsOf(TableName name) {
        Stream<String> ofFiles = directory.find(name).stream()
                .flatMap(table -> Stream.concat(table.problems().stream(), Stream.of(files.streamProblem(table))));
        return Stream.concat(ofFiles, Stream.of(dispatcher.problemOf(name)))
                .filter(problem -> !problem.isEmpty())
                .toList();
    }

    @Override
    public void close() throws StoreException {
        try (directoryThread;
                files;
                dispatcher) {
            feed.flush();
        }
    }
}
