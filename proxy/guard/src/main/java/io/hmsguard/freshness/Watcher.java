package io.hmsguard.freshness;

import com.google.common.collect.Sets;
import io.hmsguard.config.Values;
import io.hmsguard.files.WorkerPool;
import io.hmsguard.impala.ImpalaClient;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.settings.ImpalaSettings;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The part that only one guard runs at a time: it watches tables and files, and sends the outbox to Impala. All that it
 * must not forget is stored, so a successor begins as a restarted guard does.
 */
final class Watcher implements WatcherView, AutoCloseable {
    private static final Duration BULLETIN_INTERVAL = Duration.ofSeconds(1);

    /** With more tables, their schemas are compared less often, so that a tick stays short. */
    private static final int SCHEMAS_PER_TICK = 250;

    private final Context context;
    private final String guard;
    private final boolean inFleet;
    private final WatchedTables directory;
    private final FileWatch files;
    private final RefreshDispatcher dispatcher;
    private final CrashRecovery recovery;
    private final WorkerPool directoryThread = new WorkerPool("freshness-tables", 1);
    private volatile PendingWork backlog = PendingWork.EMPTY;
    private boolean mayHaveWork = true;
    private WatcherStatus published = WatcherStatus.NONE;
    private Map<TableName, Location> publishedRoots = Map.of();
    private long publishedAt;
    private long ticks;

    /** The context's store is its term's. */
    Watcher(Context context, String guard, String run, boolean inFleet, ImpalaSettings settings, ImpalaClient impala) {
        this.context = context;
        this.guard = guard;
        this.inFleet = inFleet;
        this.directory = new WatchedTables(context);
        this.files = new FileWatch(context);
        this.dispatcher = new RefreshDispatcher(context, directory, settings, impala);
        this.recovery = new CrashRecovery(context, run, inFleet);
    }

    /** For a table that was written through this guard. Never blocks. */
    void reread(TableName table, Instant writtenAt) {
        directory.reread(table, writtenAt);
    }

    /** Starts whatever is due. */
    void tick() throws StoreException {
        boolean hasRules = !context.policy().get().rules().isEmpty();
        if (inFleet && hasRules) {
            WrittenTables.take(context.store()).forEach(this::reread);
        }
        directory.tick(directoryThread::submit);
        if (hasRules || mayHaveWork) {
            boolean listed = directory.isListed();
            List<WatchedTable> tables = List.copyOf(directory.all());
            Map<TableName, Location> roots = WatchedTable.rootsOf(tables);
            // Before a new table's first sweep, so that no roll after it is ignored by another guard.
            if (inFleet && listed) {
                publishIfDue(roots, hasRules);
            }
            if (hasRules && listed) {
                recovery.tick();
            }
            if (ticks++ % (1 + tables.size() / SCHEMAS_PER_TICK) == 0) {
                noteChangedSchemas(tables);
            }
            backlog = context.store()
                    .read(handle -> PendingWork.read(handle, context.clock().instant()))
                    .ofWatched(roots::containsKey);
            mayHaveWork = hasRules || backlog.items() > 0;
            files.tick(tables, backlog);
            dispatcher.tick(directory.readyIn(backlog));
        }
    }

    private void publishIfDue(Map<TableName, Location> roots, boolean hasRules) throws StoreException {
        long now = context.ticker().read();
        boolean due = !roots.equals(publishedRoots) || !hasRules || now - publishedAt >= BULLETIN_INTERVAL.toNanos();
        if (due) {
            WatcherStatus current = bulletin();
            if (!current.equals(published)) {
                context.store().write(current::store);
            }
            published = current;
            publishedRoots = roots;
            publishedAt = now;
        }
    }

    /** Another URL is a change to the table, which is seen to as such. */
    private void noteChangedSchemas(List<WatchedTable> tables) throws StoreException {
        for (WatchedTable table : tables) {
            String now = context.schemas()
                    .cachedVersionOf(ImpalaView.withItsSchema(table.definition.table()))
                    .orElse(table.schema);
            // A file that cannot be read just now has not changed for that.
            if (!table.schema.startsWith(now)) {
                boolean overwritten = table.schema.startsWith(now.substring(0, now.lastIndexOf(' ') + 1));
                context.store().write(handle -> {
                    WatchedTableRows.setSchema(handle, table.name, now);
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

    @Override
    public TableRoots roots(List<Location> wanted) {
        return directory.rootsFor(wanted);
    }

    @Override
    public PendingWork backlog() {
        return backlog;
    }

    @Override
    public WatcherStatus bulletin() {
        Set<TableName> watched =
                directory.all().stream().map(table -> table.name).collect(Collectors.toSet());
        return new WatcherStatus(
                guard,
                directory.problem(),
                Sets.union(watched, backlog.tablesAt(PendingWork.Stage.OUTBOX)).stream()
                        .sorted(Comparator.comparing(TableName::toString))
                        .map(this::describe)
                        .toList());
    }

    private WatcherStatus.Table describe(TableName name) {
        Optional<WatchedTable> table = directory.find(name);
        Stream<String> ofFiles =
                table.stream().flatMap(it -> Stream.concat(it.problems().stream(), Stream.of(files.streamProblem(it))));
        return new WatcherStatus.Table(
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
                table.map(it -> it.findings.count()).orElse(0));
    }

    @Override
    public void close() {
        directoryThread.close();
        files.close();
        dispatcher.close();
    }
}
