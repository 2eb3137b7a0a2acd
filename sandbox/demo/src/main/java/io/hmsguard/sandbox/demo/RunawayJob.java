package io.hmsguard.sandbox.demo;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.thrift.TException;

/** A job that lists partitions on many connections as fast as it can, and an analyst who wants one table meanwhile. */
final class RunawayJob {
    static final int CONNECTIONS = 48;

    private static final Duration RUN_TIME = Duration.ofSeconds(4);
    private static final Duration ANALYSTS_PAUSE = Duration.ofMillis(100);

    private RunawayJob() {}

    /** Runs the job directly and through the guard, and returns what the analyst saw. */
    static List<String> compare(int metastorePort, int guardPort) throws Exception {
        return List.of("directly:          " + run(metastorePort), "through the guard: " + run(guardPort));
    }

    private static String run(int port) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Client analyst = connect(port, "analyst")) {
            GetTableRequest table = new GetTableRequest("risk", "positions");
            analyst.api().get_table_req(table);
            long end = System.nanoTime() + RUN_TIME.toNanos();
            List<Future<Integer>> job = IntStream.range(0, CONNECTIONS)
                    .mapToObj(connection -> threads.submit(() -> listUntil(end, port, connection)))
                    .toList();
            List<Long> millis = new ArrayList<>();
            do {
                TimeUnit.MILLISECONDS.sleep(ANALYSTS_PAUSE.toMillis());
                long start = System.nanoTime();
                analyst.api().get_table_req(table);
                millis.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
            } while (System.nanoTime() < end);
            int listings = 0;
            for (Future<Integer> connection : job) {
                listings += connection.get();
            }
            Collections.sort(millis);
            return String.format(
                    Locale.ROOT,
                    "the analyst's calls take %,d ms (median of %d), and the job gets %d listings",
                    millis.get(millis.size() / 2),
                    millis.size(),
                    listings);
        } finally {
            threads.shutdownNow();
        }
    }

    private static int listUntil(long end, int port, int desk) throws IOException, TException {
        try (Client client = connect(port, "crawler")) {
            int listings = 0;
            for (; System.nanoTime() < end; listings++) {
                client.api().get_partitions_ps("risk", "trades", List.of(SampleTable.desk(desk)), (short) 100);
            }
            return listings;
        }
    }

    private static Client connect(int port, String user) throws IOException, TException {
        Client client = Client.connect(port);
        client.api().set_ugi(user, new ArrayList<>());
        return client;
    }
}
