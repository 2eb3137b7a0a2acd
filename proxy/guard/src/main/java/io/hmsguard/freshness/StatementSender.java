package io.hmsguard.freshness;

import com.google.common.util.concurrent.RateLimiter;
import io.hmsguard.freshness.StatementLog.StatementResult;
import io.hmsguard.impala.ImpalaClient;
import io.hmsguard.impala.ImpalaException;
import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.settings.ImpalaSettings;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends single statements within {@code impala.max-rate}, and counts and records each. */
final class StatementSender {
    private static final Logger LOG = LoggerFactory.getLogger(StatementSender.class);

    private final Store store;
    private final Metrics metrics;
    private final InstantSource clock;
    private final boolean dryRun;
    private final ImpalaClient impala;
    private final RateLimiter rate;
    private final Map<TableName, StatementInFlight> inFlight = new ConcurrentHashMap<>();

    StatementSender(Store store, Metrics metrics, InstantSource clock, ImpalaSettings settings, ImpalaClient impala) {
        this.store = store;
        this.metrics = metrics;
        this.clock = clock;
        this.dryRun = settings.dryRun();
        this.impala = impala;
        this.rate = RateLimiter.create(settings.maxRate());
    }

    /**
     * Returns the error that Impala answered with, if any.
     *
     * @param onSuccess is stored together with the statement's record
     * @throws ImpalaException if no answer came
     */
    Optional<ImpalaException> send(
            TableName table, ImpalaStatement statement, Stream<RefreshCause> causes, Consumer<Handle> onSuccess)
            throws ImpalaException, StoreException {
        rate.acquire();
        Instant sentAt = clock.instant();
        String cause = RefreshCause.describe(causes);
        Optional<ImpalaException> error;
        inFlight.put(table, new StatementInFlight(statement.sql(), cause, sentAt.toEpochMilli()));
        try {
            error = execute(statement);
        } finally {
            inFlight.remove(table);
        }
        StatementResult result =
                dryRun ? StatementResult.DRY_RUN : error.isEmpty() ? StatementResult.OK : StatementResult.FAILED;
        StatementLog.LoggedStatement entry = new StatementLog.LoggedStatement(
                0,
                table,
                sentAt,
                statement.sql(),
                cause,
                1,
                Duration.between(sentAt, clock.instant()),
                result,
                error.map(Throwable::getMessage).orElse(""));
        metrics.counter(FreshnessMetrics.STATEMENTS, statement.kind(), result).mark();
        store.write(handle -> {
            StatementLog.add(handle, entry);
            if (error.isEmpty()) {
                onSuccess.accept(handle);
            }
        });
        if (error.isPresent() && !error.get().isAnswer()) {
            throw error.get();
        }
        return error;
    }

    Optional<StatementInFlight> inFlightFor(TableName table) {
        return Optional.ofNullable(inFlight.get(table));
    }

    private Optional<ImpalaException> execute(ImpalaStatement statement) {
        try {
            if (dryRun) {
                LOG.info("Dry run: {}", statement.sql());
            } else {
                impala.execute(statement.sql(), statement.options());
            }
            return Optional.empty();
        } catch (ImpalaException e) {
            return Optional.of(e);
        }
    }
}
