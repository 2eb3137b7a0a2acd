package io.hmsguard.files;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.hmsguard.metrics.BackgroundErrors;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A few background threads, which exist only while there is work. */
public final class WorkerPool implements AutoCloseable {
    private static final int MAX_QUEUED = 10_000;

    private final String name;
    private final ThreadPoolExecutor pool;

    public WorkerPool(String name, int threads) {
        this.name = name;
        pool = new ThreadPoolExecutor(
                threads,
                threads,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(MAX_QUEUED),
                new ThreadFactoryBuilder()
                        .setNameFormat(name + "-%d")
                        .setDaemon(true)
                        .build());
        pool.allowCoreThreadTimeOut(true);
    }

    /** The result fails with whatever the work throws. An {@code Error} is also logged and counted. */
    public <T> CompletableFuture<T> submit(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            pool.execute(() -> {
                try {
                    // The pool may have queued the work, and then failed to start a thread.
                    if (!result.isDone()) {
                        result.complete(work.call());
                    }
                } catch (Throwable e) {
                    fail(result, e);
                }
            });
        } catch (RejectedExecutionException e) {
            fail(
                    result,
                    new IOException(pool.isShutdown() ? "the guard is stopping" : "too much other work is waiting"));
        } catch (Error noThread) {
            fail(result, noThread);
        }
        return result;
    }

    private void fail(CompletableFuture<?> result, Throwable failure) {
        if (failure instanceof Error) {
            BackgroundErrors.report(name, failure);
        }
        result.completeExceptionally(failure);
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }
}
