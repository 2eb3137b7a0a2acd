package io.hmsguard.files;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.hmsguard.config.Location;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs file work with a few threads for each server, so that one that hangs holds up only its own work. */
public final class FileThreads implements AutoCloseable {
    private static final int THREADS_PER_SERVER = 4;
    private static final int MAX_QUEUED = 10_000;

    private final String name;
    private final Map<String, ExecutorService> pools = new ConcurrentHashMap<>();

    public FileThreads(String name) {
        this.name = name;
    }

    /** The result fails with whatever the work throws. */
    public <T> CompletableFuture<T> submit(Location place, Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            pools.computeIfAbsent(place.server(), server -> newPool()).execute(() -> {
                try {
                    result.complete(work.call());
                } catch (Exception | LinkageError | OutOfMemoryError e) {
                    result.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(new IOException("too many reads are waiting for " + place.server()));
        }
        return result;
    }

    private ExecutorService newPool() {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                THREADS_PER_SERVER,
                THREADS_PER_SERVER,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(MAX_QUEUED),
                new ThreadFactoryBuilder()
                        .setNameFormat(name + "-%d")
                        .setDaemon(true)
                        .build());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    @Override
    public void close() {
        pools.values().forEach(ExecutorService::shutdownNow);
    }
}
