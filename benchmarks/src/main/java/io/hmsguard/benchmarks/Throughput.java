package io.hmsguard.benchmarks;

import com.google.common.io.Closer;
import io.hmsguard.sandbox.Client;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the calls that some looping clients make in a fixed time. */
final class Throughput {
    /** One client's next call. */
    interface Step {
        void run(Client client, int number, int round) throws Exception;
    }

    private Throughput() {}

    /** Returns steps a second. A "#" in the user stands for the client's number. */
    static double measure(int port, int clients, String user, Duration time, Step step) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Closer open = Closer.create()) {
            List<Callable<Integer>> loops = new ArrayList<>();
            AtomicLong start = new AtomicLong();
            for (int i = 0; i < clients; i++) {
                int number = i;
                Client client = Client.connect(port);
                open.register(client::close);
                client.api().set_ugi(user.replace("#", "" + i), List.of());
                loops.add(() -> {
                    int round = 0;
                    while (System.nanoTime() - start.get() < time.toNanos()) {
                        step.run(client, number, round++);
                    }
                    return round;
                });
            }
            start.set(System.nanoTime());
            long steps = 0;
            for (Future<Integer> loop : threads.invokeAll(loops)) {
                steps += loop.get();
            }
            return steps * 1e9 / (System.nanoTime() - start.get());
        } finally {
            threads.shutdownNow();
        }
    }
}
