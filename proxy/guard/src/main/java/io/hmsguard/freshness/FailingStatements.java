package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.freshness.RefreshPlan.RefreshStep;
import io.hmsguard.impala.ErrorCause;
import io.hmsguard.impala.ImpalaException;
import io.hmsguard.impala.ImpalaStatement;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The failing statements of one table. Each backs off on its own, so that it holds up no other. */
final class FailingStatements {
    /** A load failure that has lasted this long is not transient. */
    private static final Duration LASTING = Duration.ofSeconds(15);

    /**
     * The latest failure of one statement.
     *
     * @param since when the statement first failed for this cause
     * @param confirming whether the statement is being tried once more before its table is invalidated
     */
    private record StatementFailure(
            String message, ErrorCause cause, long since, long failedAt, Duration pause, boolean confirming) {
        long dueAt() {
            return failedAt + pause.toNanos();
        }
    }

    private final Ticker ticker;
    private final Map<String, StatementFailure> bySql = new LinkedHashMap<>();

    FailingStatements(Ticker ticker) {
        this.ticker = ticker;
    }

    synchronized void retain(RefreshPlan plan) {
        bySql.keySet()
                .retainAll(Stream.concat(plan.whole().stream(), plan.partitions().stream())
                        .map(step -> step.statement().sql())
                        .collect(Collectors.toSet()));
    }

    /** Returns the steps that need not wait: first those that have not failed, then the longest overdue. */
    synchronized List<RefreshStep> due(List<RefreshStep> steps) {
        long now = ticker.read();
        return steps.stream()
                .filter(step -> untilDue(step, now) <= 0)
                .sorted(Comparator.comparingLong(step -> untilDue(step, now)))
                .toList();
    }

    private long untilDue(RefreshStep step, long now) {
        return find(step.statement()).map(failure -> failure.dueAt() - now).orElse(Long.MIN_VALUE);
    }

    /** Returns whether the statement has been failing to load its table for a long time. */
    synchronized boolean isLasting(ImpalaStatement statement) {
        return find(statement)
                .filter(failure -> failure.cause == ErrorCause.LOAD)
                .filter(failure -> ticker.read() - failure.since >= LASTING.toNanos())
                .isPresent();
    }

    synchronized boolean isConfirming(ImpalaStatement statement) {
        return find(statement).filter(StatementFailure::confirming).isPresent();
    }

    synchronized void failed(ImpalaStatement statement, ImpalaException error, boolean confirming) {
        long now = ticker.read();
        ErrorCause cause = ErrorCause.of(statement, error);
        Optional<StatementFailure> before = find(statement).filter(failure -> failure.cause == cause);
        Duration lastPause =
                confirming ? Duration.ZERO : before.map(StatementFailure::pause).orElse(Duration.ZERO);
        bySql.put(
                statement.sql(),
                new StatementFailure(
                        String.valueOf(error.getMessage()),
                        cause,
                        before.map(StatementFailure::since).orElse(now),
                        now,
                        RetryingTask.retryAfter(lastPause),
                        confirming));
    }

    synchronized void settled(RefreshStep step) {
        if (step.statement().kind() == ImpalaStatement.StatementKind.REFRESH_PARTITION) {
            bySql.remove(step.statement().sql());
        } else {
            bySql.clear();
        }
    }

    /** Describes the statement that has been failing longest, or returns an empty string. */
    synchronized String problem() {
        return bySql.entrySet().stream()
                .findFirst()
                .map(entry -> entry.getKey() + " failed: " + entry.getValue().message)
                .orElse("");
    }

    private Optional<StatementFailure> find(ImpalaStatement statement) {
        return Optional.ofNullable(bySql.get(statement.sql()));
    }
}
