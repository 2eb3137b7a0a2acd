package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.collect.Sets;
import io.hmsguard.config.Values;
import io.hmsguard.files.WorkerPool;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.SchemaFeature;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part that only one guard runs at a time: it watches tables and files, and sends refreshes to Impala. All that it
 * must not forget is stored, so a successor begins as a restarted guard does.
 */
final class Watcher implements WatcherView, AutoCloseable {
    private static final Duration PUBLISH_INTERVAL = Duration.ofSeconds(1);

    /** With more tables, their schemas are compared less often, so that a tick stays short. */
    private static final int SCHEMAS_PER_TICK = 250;

    private final Supplier<FreshnessPolicy> policies;
    private final Store store;
    private final RefreshQueue queue;
    private final SchemaFeature schemas;
    private final InstantSource clock;
    private final Ticker ticker;
    private final String guard;
    private final boolean inFleet;
    private final WatchedTables watchedTables;
    private final FileWatch files;
    private final RefreshDispatcher dispatcher;
    private final CrashRecovery recovery;
    private final WorkerPool tablesThread = new WorkerPool("freshness-tables", 1);
    private volatile PendingWork backlog = PendingWork.EMPTY;
    /** These stored tables have yet to be read from the metastore, as after a restart. */
    private volatile Set<TableName> unread = Set.of();

    private @Nullable List<TableName> storedAtStart;
    private boolean mayHaveWork = true;
    private WatcherStatus published = WatcherStatus.NONE;
    private Map<TableName, Location> publishedRoots = Map.of();
    private long publishedAt;
    private long ticks;

    /** The store must be the leader's lease, so that a replaced watcher can write nothing. */
    Watcher(
            Supplier<FreshnessPolicy> policies,
            Store store,
            RefreshQueue queue,
            SchemaFeature schemas,
            InstantSource clock,
            Ticker ticker,
            String guard,
            boolean inFleet,
            WatchedTables watchedTables,
            FileWatch files,
            RefreshDispatcher dispatcher,
            CrashRecovery recovery) {
        this.policies = policies;
        this.store = store;
        this.queue = queue;
        this.schemas = schemas;
        this.clock = clock;
        this.ticker = ticker;
        this.guard = guard;
        this.inFleet = inFleet;
        this.watchedTables = watchedTables;
        this.files = files;
        this.dispatcher = dispatcher;
        this.recovery = recovery;
    }

    /** Has a table that was written through this guard read again. The call never blocks. */
    void reread(TableName table, Instant writtenAt) {
        watchedTables.reread(table, writtenAt);
    }

    void tick() throws StoreException {
        boolean hasRules = !policies.get().rules().isEmpty();
        if (inFleet && hasRules) {
            WrittenTables.take(store).forEach(this::reread);
        }
        watchedTables.tick(tablesThread::submit);
        if (hasRules || mayHaveWork) {
            boolean listed = watchedTables.isListed();
            List<WatchedTable> tables = List.copyOf(watchedTables.all());
            Map<TableName, Location> roots = WatchedTable.rootsOf(tables);
            // The status is published before a new table's first sweep, so that no guard ignores a later roll.
            if (inFleet && listed) {
                publishIfDue(roots, hasRules);
            } else if (inFleet) {
                publishProblem();
            }
            unread = listed ? Set.of() : storedButUnread();
            if (hasRules && listed) {
                recovery.tick();
            }
            if (ticks++ % (1 + tables.size() / SCHEMAS_PER_TICK) == 0) {
                noteChangedSchemas(tables);
            }
            backlog = store.read(handle -> PendingWork.read(handle, clock.instant()))
                    .ofWatched(table -> roots.containsKey(table) || unread.contains(table));
            mayHaveWork = hasRules || backlog.items() > 0;
            files.tick(tables, listed, backlog);
            dispatcher.tick(watchedTables.readyIn(backlog));
        }
    }

    private Set<TableName> storedButUnread() throws StoreException {
        if (storedAtStart == null) {
            FreshnessPolicy policy = policies.get();
            storedAtStart = store.read(WatchedTableRows::names).stream()
                    .filter(table -> policy.ruleFor(table).isPresent())
                    .toList();
        }
        return storedAtStart.stream()
                .filter(table -> watchedTables.find(table).isEmpty())
                .collect(Collectors.toSet());
    }

    /** The last watcher's tables stay, so that the other guards go on taking rolls, but must not look current. */
    private void publishProblem() throws StoreException {
        String problem = watchedTables.problem();
        if (!problem.equals(published.problem())) {
            WatcherStatus current = new WatcherStatus(
                    guard, problem, store.read(WatcherStatus::read).tables());
            store.write(current::store);
            published = current;
        }
    }

    private void publishIfDue(Map<TableName, Location> roots, boolean hasRules) throws StoreException {
        long now = ticker.read();
        boolean due = !roots.equals(publishedRoots) || !hasRules || now - publishedAt >= PUBLISH_INTERVAL.toNanos();
        if (due) {
            WatcherStatus current = status();
            if (!current.equals(published)) {
                store.write(current::store);
            }
            published = current;
            publishedRoots = roots;
            publishedAt = now;
        }
    }

    /** Refreshes tables whose schema file was overwritten. A new URL is an ALTER, which has its own refresh. */
    private void noteChangedSchemas(List<WatchedTable> tables) throws StoreException {
        for (WatchedTable table : tables) {
            String now = schemas.cachedVersionOf(ImpalaView.withItsSchema(table.definition.table()))
                    .orElse(table.schema);
            // A file that cannot be read just now does not count as changed.
            if (!table.schema.startsWith(now)) {
                boolean overwritten = table.schema.startsWith(now.substring(0, now.lastIndexOf(' ') + 1));
                store.write(handle -> {
                    WatchedTableRows.setSchema(handle, table.name, now);
                    if (overwritten) {
                        queue.add(handle, Effect.on(table.name, Effect.Kind.TABLE), RefreshCause.SCHEMA);
                    }
                });
                table.schema = now;
            }
        }
    }

    @Override
    public TableRoots roots(List<Location> wanted) {
        return watchedTables.rootsFor(wanted);
    }

    @Override
    public PendingWork backlog() {
        return backlog;
    }

    @Override
    public WatcherStatus status() {
        Set<TableName> watched =
                watchedTables.all().stream().map(table -> table.name).collect(Collectors.toSet());
        return new WatcherStatus(
                guard,
                watchedTables.problem(),
                Sets.union(Sets.union(watched, unread), backlog.tablesAt(PendingWork.Stage.QUEUE)).stream()
                        .sorted(Comparator.comparing(TableName::toString))
                        .map(this::describe)
                        .toList());
    }

    private WatcherStatus.TableSummary describe(TableName name) {
        Optional<WatchedTable> table = watchedTables.find(name);
        Stream<String> ofFiles =
                table.stream().flatMap(it -> Stream.concat(it.problems().stream(), Stream.of(files.streamProblem(it))));
        return new WatcherStatus.TableSummary(
                name,
                table.map(it -> it.rule.name()).orElse(""),
                table.filter(it -> it.root().isPresent())
                        .map(it -> Values.format(it.rule.watch()))
                        .orElse("none"),
                table.flatMap(WatchedTable::root).map(Location::toString).orElse(""),
                Stream.concat(ofFiles, Stream.of(dispatcher.problemOf(name)))
                        .filter(problem -> !problem.isEmpty())
                        .toList(),
                table.map(it -> it.findings.items()).orElse(List.of()),
                table.map(it -> it.findings.count()).orElse(0),
                table.filter(it -> it.reconciled || it.root().isEmpty()).isPresent(),
                dispatcher.inFlightFor(name).orElse(null));
    }

    @Override
    public void close() {
        tablesThread.close();
        files.close();
        dispatcher.close();
    }
}
