package io.hmsguard.freshness;

import com.google.common.util.concurrent.RateLimiter;
import io.hmsguard.config.ImpalaSettings;
import io.hmsguard.files.Workers;
import io.hmsguard.impala.ImpalaClient;
import io.hmsguard.impala.ImpalaException;
import io.hmsguard.impala.Statement;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metric;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the outbox to Impala: one statement in flight for each table, and each table retried on its own. */
final class Dispatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    /** Tables with a statement in flight. More wait their turn. */
    private static final int MAX_IN_FLIGHT = 16;

    private final Context context;
    private final TableDirectory directory;
    private final ImpalaSettings settings;
    private final ImpalaClient impala;
    private final RateLimiter rate;
    private final Workers threads = new Workers("impala", MAX_IN_FLIGHT);
    private final Map<TableName, Job> jobs = new ConcurrentHashMap<>();

    Dispatcher(Context context, TableDirectory directory, ImpalaSettings settings, ImpalaClient impala) {
        this.context = context;
        this.directory = directory;
        this.settings = settings;
        this.impala = impala;
        this.rate = RateLimiter.create(settings.maxRate());
    }

    void tick(Backlog backlog) {
        Set<TableName> waiting = settings.isUsed() ? backlog.tablesAt(Backlog.Stage.OUTBOX) : Set.of();
        jobs.entrySet()
                .removeIf(
                        job -> !waiting.contains(job.getKey()) && job.getValue().hasRested(settings.minInterval()));
        for (TableName table : waiting) {
            Job job = jobs.computeIfAbsent(table, name -> new Job("Refreshing " + name, context.ticker()));
            job.startIfDue(settings.minInterval(), threads::submit, () -> round(table, job));
        }
    }

    String problemOf(TableName table) {
        return Optional.ofNullable(jobs.get(table)).map(Job::problem).orElse("");
    }

    /** A partition that Impala objects to is tried again later, and the table's others are not kept waiting for it. */
    private void round(TableName table, Job job) throws IOException {
        Instant readAt = context.clock().instant();
        List<Outbox.Item> items =
                context.store().read(handle -> context.outbox().due(handle, table, readAt));
        Optional<Definition> definition = directory.find(table).map(watched -> watched.definition);
        List<Column> keys = definition
                .filter(Definition::isPlainFiles)
                .map(known -> known.table().keys())
                .orElse(List.of());
        ImpalaException failure = null;
        for (Plan.Step step : Plan.of(table, keys, items, settings.maxPartitionRefreshes())) {
            if (step.statement().kind() != Statement.Kind.REFRESH_PARTITION) {
                // So that nobody who asks the guard after Impala has reloaded gets the older schema.
                definition.ifPresent(known -> context.schemas().reread(known.table()));
            }
            try {
                send(table, step, readAt, job);
            } catch (ImpalaException e) {
                failure = e;
                if (!e.isAnswer()) {
                    break;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void send(TableName table, Plan.Step step, Instant readAt, Job job) throws IOException {
        Statement statement = step.statement();
        rate.acquire();
        Instant sentAt = context.clock().instant();
        ImpalaException error = execute(statement);
        StatementLog.Result result = settings.dryRun()
                ? StatementLog.Result.DRY_RUN
                : error == null ? StatementLog.Result.OK : StatementLog.Result.FAILED;
        Optional<Effect.Kind> fallback = error == null ? Optional.empty() : Plan.fallback(statement, error);
        boolean settled =
                error == null || fallback.isPresent() || (Plan.findsNoTable(statement, error) && isGone(table));
        StatementLog.Entry entry = new StatementLog.Entry(
                table,
                sentAt,
                statement.sql(),
                Duration.between(sentAt, context.clock().instant()),
                result,
                error == null ? "" : String.valueOf(error.getMessage()));
        context.metrics().counter(Metric.STATEMENTS, statement.kind(), result).mark();
        context.store().write(handle -> {
            StatementLog.add(handle, entry);
            if (settled) {
                context.outbox().done(handle, step.items(), readAt);
                fallback.ifPresent(kind -> context.outbox()
                        .add(handle, Effect.on(table, kind), step.items().get(0).noticedAt()));
            }
        });
        fallback.ifPresent(kind -> job.hasten());
        if (error != null && !settled) {
            throw error;
        }
    }

    private boolean isGone(TableName table) throws IOException {
        AtomicBoolean gone = new AtomicBoolean();
        context.withMetastore(catalogue -> gone.set(catalogue.table(table).isEmpty()));
        return gone.get();
    }

    private @Nullable ImpalaException execute(Statement statement) {
        try {
            if (settings.dryRun()) {
                LOG.info("Dry run: {}", statement.sql());
            } else {
                impala.execute(statement.sql(), statement.options());
            }
            return null;
        } catch (ImpalaException e) {
            return e;
        }
    }

    @Override
    public void close() {
        threads.close();
    }
}
