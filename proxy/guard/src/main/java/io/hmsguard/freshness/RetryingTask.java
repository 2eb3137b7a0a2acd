package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import io.hmsguard.files.FailureText;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Recurring background work that never runs twice at once, and backs off after failures. */
final class RetryingTask {

    private static final Logger LOG = LoggerFactory.getLogger(RetryingTask.class);
    private static final Duration FIRST_RETRY = Duration.ofMillis(500);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);

    /** The work of one run. */
    interface TaskBody {
        void run() throws IOException;
    }

    /** The threads on which the work runs. */
    interface TaskExecutor {
        CompletableFuture<?> submit(Callable<Boolean> work);
    }

    private final String title;
    private final Ticker ticker;
    private boolean running;
    private boolean wanted = true;
    private long startedAt;
    private long failedAt;
    private Duration retry = Duration.ZERO;
    private String problem = "";
    private String reason = "";

    /** The title is a gerund and its object, such as "Polling db.t". */
    RetryingTask(String title, Ticker ticker) {
        this.title = title;
        this.ticker = ticker;
    }

    /** Starts a run if the last one began at least that long ago and has ended. */
    void startIfDue(Duration pause, TaskExecutor threads, TaskBody task) {
        startIfDue(pause, threads, null, task);
    }

    /** As above, for a task whose bucket's failures are logged once for all tasks. */
    @SuppressWarnings("FutureReturnValueIgnored") // ended() takes the result.
    synchronized void startIfDue(Duration pause, TaskExecutor threads, @Nullable BucketOutage outage, TaskBody task) {
        long now = ticker.read();
        boolean due =
                problem.isEmpty() ? wanted || now - startedAt >= pause.toNanos() : now - failedAt >= retry.toNanos();
        if (due && !running) {
            running = true;
            wanted = false;
            startedAt = now;
            threads.submit(() -> {
                        task.run();
                        return true;
                    })
                    .whenComplete((result, failure) -> ended(failure, outage));
        }
    }

    /** Makes the task due now, or as soon as the current run ends. */
    synchronized void hasten() {
        wanted = true;
    }

    /** Returns whether the task can be discarded without letting its replacement start too early. */
    synchronized boolean hasRested(Duration pause) {
        return !running && ticker.read() - startedAt >= pause.toNanos();
    }

    /** Returns why the last run failed, or an empty string. */
    synchronized String problem() {
        return problem;
    }

    /** Returns the problem without the task's title. */
    synchronized String reason() {
        return reason;
    }

    /** Returns the wait after a failure, given the wait after the previous one. */
    static Duration retryAfter(Duration lastRetry) {
        return Comparators.min(Comparators.max(lastRetry.multipliedBy(2), FIRST_RETRY), LONGEST_RETRY);
    }

    private synchronized void ended(@Nullable Throwable failure, @Nullable BucketOutage outage) {
        String before = problem;
        running = false;
        failedAt = ticker.read();
        retry = failure == null ? Duration.ZERO : retryAfter(retry);
        reason = failure == null ? "" : FailureText.describe(failure);
        problem = failure == null ? "" : title + " failed: " + reason;
        boolean logged = outage != null && outage.takes(title, failure);
        if (!logged && failure != null && before.isEmpty()) {
            LOG.warn("{}. It will be tried again", problem, failure instanceof IOException ? null : failure);
        } else if (!logged && failure == null && !before.isEmpty()) {
            LOG.info("{} works again", title);
        }
    }
}
