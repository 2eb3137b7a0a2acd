package io.hmsguard.freshness;

import com.google.common.util.concurrent.RateLimiter;
import io.hmsguard.impala.ImpalaClient;
import io.hmsguard.impala.ImpalaException;
import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metastore.TableName;
import io.hmsguard.settings.ImpalaSettings;
import io.hmsguard.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends single statements within {@code impala.max-rate}, and counts and records each. */
final class StatementSender {
    private static final Logger LOG = LoggerFactory.getLogger(StatementSender.class);

    private final Context context;
    private final boolean dryRun;
    private final ImpalaClient impala;
    private final RateLimiter rate;

    StatementSender(Context context, ImpalaSettings settings, ImpalaClient impala) {
        this.context = context;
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
    Optional<ImpalaException> send(TableName table, ImpalaStatement statement, Consumer<Handle> onSuccess)
            throws ImpalaException, StoreException {
        rate.acquire();
        Instant sentAt = context.clock().instant();
        Optional<ImpalaException> error = execute(statement);
        StatementLog.Result result = dryRun
                ? StatementLog.Result.DRY_RUN
                : error.isEmpty() ? StatementLog.Result.OK : StatementLog.Result.FAILED;
        StatementLog.Entry entry = new StatementLog.Entry(
                table,
                sentAt,
                statement.sql(),
                Duration.between(sentAt, context.clock().instant()),
                result,
                error.map(Throwable::getMessage).orElse(""));
        context.metrics()
                .counter(FreshnessMetrics.STATEMENTS, statement.kind(), result)
                .mark();
        context.store().write(handle -> {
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
