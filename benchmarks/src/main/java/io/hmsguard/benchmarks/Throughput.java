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
import java.util.stream.IntStream;

/** Counts the calls that some looping clients make in a fixed time. */
final class Throughput {
    /** One client's next call. */
    interface Step<C> {
        void run(C client, int number, int round) throws Exception;
    }

    private Throughput() {}

    /** Returns steps a second. A "#" in the user stands for the client's number. */
    static double measure(int port, int clients, String user, Duration time, Step<Client> step) throws Exception {
        try (Closer open = Closer.create()) {
            List<Client> connected = new ArrayList<>();
            for (int i = 0; i < clients; i++) {
                Client client = Client.connect(port);
                open.register(client::close);
                client.api().send_set_ugi(user.replace("#", "" + i), List.of());
                connected.add(client);
            }
            for (Client client : connected) {
                client.api().recv_set_ugi();
            }
            return measure(connected, time, step);
        }
    }

    static <C> double measure(List<C> clients, Duration time, Step<C> step) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            long start = System.nanoTime();
            List<Callable<Integer>> loops = IntStream.range(0, clients.size())
                    .<Callable<Integer>>mapToObj(number -> () -> {
                        int round = 0;
                        while (System.nanoTime() - start < time.toNanos()) {
                            step.run(clients.get(number), number, round++);
                        }
                        return round;
                    })
                    .toList();
            long steps = 0;
            for (Future<Integer> loop : threads.invokeAll(loops)) {
                steps += loop.get();
            }
            return steps * 1e9 / (System.nanoTime() - start);
        } finally {
            threads.shutdownNow();
        }
    }
}
