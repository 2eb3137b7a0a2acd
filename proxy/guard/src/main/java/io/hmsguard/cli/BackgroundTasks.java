package io.hmsguard.cli;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.hmsguard.metrics.BackgroundErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Work that repeats in the background. Each chore has a thread of its own, so a hung disk stops no time-out. */
final class BackgroundTasks implements AutoCloseable {
    private final List<ScheduledExecutorService> threads = new ArrayList<>();

    @SuppressWarnings("FutureReturnValueIgnored") // the task catches and logs its own failures
    synchronized void repeat(String name, Duration pause, Runnable task) {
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
