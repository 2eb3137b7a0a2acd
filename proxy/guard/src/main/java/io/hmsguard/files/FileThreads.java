package io.hmsguard.files;

import io.hmsguard.warehouse.Location;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Runs file work with a few threads for each server, so that one that hangs holds up only its own work. */
public final class FileThreads implements AutoCloseable {
    private static final int THREADS_PER_SERVER = 4;

    private final String name;
    private final Map<String, WorkerPool> byServer = new ConcurrentHashMap<>();

    public FileThreads(String name) {
        this.name = name;
    }

    public <T> CompletableFuture<T> submit(Location place, Callable<T> work) {
        return byServer.computeIfAbsent(place.server(), server -> new WorkerPool(name, THREADS_PER_SERVER))
                .submit(work);
    }

    @Override
    public void close() {
        byServer.values().forEach(WorkerPool::close);
    }
}
