package io.hmsguard.feature;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.hmsguard.metrics.BackgroundErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Work that repeats in the background. Each task has its own thread, so that one which hangs delays no other. */
public final class BackgroundTasks implements AutoCloseable {
    private final List<ScheduledExecutorService> threads = new ArrayList<>();

    @SuppressWarnings("FutureReturnValueIgnored") // The task catches and logs its own failures.
    public synchronized void repeat(String name, Duration pause, Runnable task) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
                new ThreadFactoryBuilder().setNameFormat(name).setDaemon(true).build());
        threads.add(thread);
        Runnable surviving = () -> {
            try {
                task.run();
            } catch (Throwable e) {
                BackgroundErrors.report(name, e);
            }
        };
        thread.scheduleWithFixedDelay(surviving, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void close() {
        threads.forEach(ScheduledExecutorService::shutdown);
    }
}
