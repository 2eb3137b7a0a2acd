package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.collect.Sets;
import io.hmsguard.files.WorkerPool;
import io.hmsguard.freshness.RefreshPlan.RefreshStep;
import io.hmsguard.impala.ErrorCause;
import io.hmsguard.impala.ImpalaException;
import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.SchemaFeature;
import io.hmsguard.settings.ImpalaSettings;
import io.hmsguard.store.Store;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the {@link RefreshQueue} to Impala, with one statement in flight for each table. If Impala does not answer, the
 * whole table waits before it is tried again. If it answers with an error, only that statement waits.
 */
final class RefreshDispatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RefreshDispatcher.class);

    /** At most this many tables have a statement in flight. */
    private static final int MAX_IN_FLIGHT = 16;

    /** Full reloads get only half the threads, so that new rolls do not queue behind them after a crash. */
    private static final int MAX_RELOADS = MAX_IN_FLIGHT / 2;

    /** A table that has work. */
    private record TableRefresh(TableName table, RetryingTask job, FailingStatements failing) {}

    private final Store store;
    private final RefreshQueue queue;
    private final CatalogConnector metastore;
    private final SchemaFeature schemas;
    private final InstantSource clock;
    private final Ticker ticker;
    private final WatchedTables watchedTables;
    private final ImpalaSettings settings;
    private final StatementSender sender;
    private final InvalidationCheck invalidation;
    private final ReaddedPartitions readded;
    private final WorkerPool threads = new WorkerPool("impala", MAX_IN_FLIGHT);
    private final Map<TableName, TableRefresh> tables = new ConcurrentHashMap<>();
    private final AtomicInteger reloads = new AtomicInteger();

    RefreshDispatcher(
            Store store,
            RefreshQueue queue,
            CatalogConnector metastore,
            SchemaFeature schemas,
            InstantSource clock,
            Ticker ticker,
            WatchedTables watchedTables,
            ImpalaSettings settings,
            StatementSender sender) {
        this.store = store;
        this.queue = queue;
        this.metastore = metastore;
        this.schemas = schemas;
        this.clock = clock;
        this.ticker = ticker;
        this.watchedTables = watchedTables;
        this.settings = settings;
        this.sender = sender;
        this.invalidation = new InvalidationCheck(metastore, schemas, sender);
        this.readded = new ReaddedPartitions(clock.instant());
    }

    void tick(PendingWork backlog) {
        Set<TableName> waiting = settings.isUsed() ? backlog.tablesAt(PendingWork.Stage.QUEUE) : Set.of();
        tables.values()
                .removeIf(pending -> !waiting.contains(pending.table) && pending.job.hasRested(settings.minInterval()));
        Set<TableName> toReload = backlog.tablesOnlyToReload();
        Sets.difference(waiting, toReload).forEach(table -> startIfDue(table, threads::submit));
        if (reloads.get() < MAX_RELOADS) {
            // The order is random, so that tables that keep failing do not always take the threads.
            List<TableName> candidates = new ArrayList<>(Sets.intersection(toReload, waiting));
            Collections.shuffle(candidates);
            for (int i = 0; i < candidates.size() && reloads.get() < MAX_RELOADS; i++) {
                startIfDue(candidates.get(i), this::submitReload);
            }
        }
    }

    private void startIfDue(TableName table, RetryingTask.TaskExecutor where) {
        TableRefresh pending = tables.computeIfAbsent(
                table,
                name -> new TableRefresh(
                        name, new RetryingTask("Refreshing " + name, ticker), new FailingStatements(ticker)));
        pending.job.startIfDue(settings.minInterval(), where, () -> round(pending));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // RetryingTask takes the result.
    private CompletableFuture<?> submitReload(Callable<Boolean> work) {
        reloads.incrementAndGet();
        CompletableFuture<?> ended = threads.submit(work);
        ended.whenComplete((result, failure) -> reloads.decrementAndGet());
        return ended;
    }

    Optional<StatementInFlight> inFlightFor(TableName table) {
        return sender.inFlightFor(table);
    }

    String problemOf(TableName table) {
        return inFlightFor(table)
                .flatMap(statement -> statement.problemAt(clock.instant()))
                .or(() -> Optional.ofNullable(tables.get(table))
                        .map(pending ->
                                pending.job.problem().isEmpty() ? pending.failing.problem() : pending.job.problem()))
                .orElse("");
    }

    /** While the statement for the whole table is failing, the partitions that can have their own go on. */
    private void round(TableRefresh pending) throws IOException {
        TableName table = pending.table;
        Instant readAt = clock.instant();
        List<RefreshQueue.QueuedChange> items = store.read(handle -> queue.due(handle, table, readAt));
        RefreshPlan plan = RefreshPlan.of(table, keysOf(table), items, settings.maxPartitionRefreshes(), readded);
        pending.failing.retain(plan);
        for (RefreshStep whole : pending.failing.due(plan.whole().stream().toList())) {
            // The schema is reread first, so that no client gets the older one after Impala has reloaded.
            watchedTables.find(table).ifPresent(watched -> schemas.reread(watched.definition.table()));
            if (send(pending, whole, readAt)) {
                return;
            }
        }
        for (RefreshStep step : pending.failing.due(plan.partitions()).stream()
                .limit(settings.maxPartitionRefreshes())
                .toList()) {
            send(pending, step, readAt);
        }
    }

    private List<Column> keysOf(TableName table) {
        return watchedTables
                .find(table)
                .map(watched -> watched.definition)
                .filter(WatchedTableDefinition::isPlainFiles)
                .map(known -> known.table().keys())
                .orElse(List.of());
    }

    /** Returns whether the step's items are done, or have been replaced by others. */
    private boolean send(TableRefresh pending, RefreshStep step, Instant readAt) throws IOException {
        ImpalaStatement statement = step.statement();
        Optional<ImpalaException> error;
        try {
            error = sender.send(
                    pending.table,
                    statement,
                    step.items().stream().map(RefreshQueue.QueuedChange::cause),
                    handle -> queue.done(handle, step.items(), readAt));
        } catch (ImpalaException noAnswer) {
            // The statement goes last from now on, so that one that keeps timing out starves no other.
            pending.failing.failed(statement, noAnswer, false);
            throw noAnswer;
        }
        if (error.isPresent() && !settle(pending, step, readAt, error.get())) {
            return false;
        }
        if (statement.kind() == ImpalaStatement.StatementKind.REFRESH_TABLE
                && statement.options().isEmpty()) {
            readded.refreshed(pending.table, step.items(), readAt, clock.instant());
        }
        pending.failing.settled(step);
        return true;
    }

    /** Returns false if the same statement is to be tried again. */
    private boolean settle(TableRefresh pending, RefreshStep step, Instant readAt, ImpalaException error)
            throws IOException {
        ImpalaStatement statement = step.statement();
        ErrorCause cause = ErrorCause.of(statement, error);
        boolean invalidated = statement.kind() == ImpalaStatement.StatementKind.INVALIDATE;
        boolean mayInvalidate = cause == ErrorCause.LOAD
                && pending.failing.isLasting(statement)
                && invalidation.mayHelp(pending.table, keysOf(pending.table), statement, error);
        if (cause == ErrorCause.CLAUSE) {
            replace(pending, step, readAt, Effect::widened);
        } else if (cause == ErrorCause.NO_OPTION
                || (cause == ErrorCause.NO_TABLE && !invalidated)
                // The statement must fail once more after the check, since its cause may have just ended.
                || (mayInvalidate && pending.failing.isConfirming(statement))) {
            replace(pending, step, readAt, effect -> Effect.on(pending.table, Effect.Kind.EXISTENCE));
        } else if (cause == ErrorCause.NO_TABLE && metastore.call(catalog -> catalog.lacks(pending.table))) {
            store.write(handle -> queue.done(handle, step.items(), readAt));
        } else {
            if (pending.failing.problem().isEmpty()) {
                LOG.warn("{} failed: {}. It will be tried again", statement.sql(), error.getMessage());
            }
            pending.failing.failed(statement, error, mayInvalidate);
            return false;
        }
        return true;
    }

    private void replace(TableRefresh pending, RefreshStep step, Instant readAt, UnaryOperator<Effect> instead)
            throws IOException {
        store.write(handle -> {
            queue.done(handle, step.items(), readAt);
            step.items()
                    .forEach(item -> queue.add(handle, instead.apply(item.effect()), item.cause(), item.noticedAt()));
        });
        pending.job.hasten();
    }

    @Override
    public void close() {
        threads.close();
    }
}
