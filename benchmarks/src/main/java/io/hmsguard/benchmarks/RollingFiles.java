package io.hmsguard.benchmarks;

import com.google.common.collect.Sets;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.HourlyTable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.thrift.TException;

/**
 * Rolls files into a polled and a pushed table, and stands in for Impala: a file is visible once a statement has covered
 * its partition, and the metastore had that. Unlike a real Impala, it learns nothing by a restart.
 */
final class RollingFiles implements AutoCloseable {
    static final String RULES =
            "[{name: polled, tables: risk.by_poll, add-partitions: true}, {name: pushed, tables: risk.by_push, watch: push, add-partitions: true}, {name: written, tables: risk.written, watch: none}]";

    private static final Pattern STATEMENT =
            Pattern.compile(".* `risk`.`(by_\\w+)`(?: PARTITION \\(`day`='(.*)', `hour`='(.*)'\\))?");

    private final Set<Path> rolled = ConcurrentHashMap.newKeySet();
    private final Set<Path> visible = ConcurrentHashMap.newKeySet();
    private final Queue<Path> unannounced = new ArrayDeque<>();
    private final Random random = new Random(1);
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Path folder;
    private final List<Integer> metastorePorts;
    private Coordinator impala = new Coordinator(0, (sql, options) -> () -> refresh(sql));
    private final int impalaPort = impala.port();

    RollingFiles(Path folder, List<Integer> metastorePorts) throws IOException, TException {
        this.folder = folder;
        this.metastorePorts = metastorePorts;
        try (Client direct = Client.connect(metastorePorts.get(0))) {
            for (String table : List.of("by_poll", "by_push")) {
                direct.api().create_table(HourlyTable.draft("risk", table, "file:" + folder.resolve(table), ""));
            }
        }
    }

    int impalaPort() {
        return impalaPort;
    }

    void stopImpala() throws IOException {
        impala.close();
    }

    void startImpala() throws IOException {
        impala = new Coordinator(impalaPort, (sql, options) -> () -> refresh(sql));
    }

    private boolean refresh(String sql) throws IOException, TException {
        Matcher statement = STATEMENT.matcher(sql);
        if (!statement.matches()) {
            return false;
        }
        String table = statement.group(1);
        for (String partition : partitionsOf(table)) {
            if (statement.group(2) == null
                    || partition.equals("day=" + statement.group(2) + "/hour=" + statement.group(3))) {
                try (Stream<Path> files = Files.list(folder.resolve(table).resolve(partition))) {
                    files.forEach(visible::add);
                }
            }
        }
        return true;
    }

    private List<String> partitionsOf(String table) throws IOException, TException {
        try (Client metastore = Client.connect(metastorePorts.get(random.nextInt(metastorePorts.size())))) {
            return metastore.api().get_partition_names("risk", table, (short) -1);
        }
    }

    /** As the notifier does, it keeps a roll until some guard has stored it. */
    void run(List<String> adminUrls, BooleanSupplier running) throws IOException, InterruptedException {
        while (running.getAsBoolean()) {
            TimeUnit.MILLISECONDS.sleep(random.nextInt(400));
            boolean pushed = random.nextBoolean();
            Path partition = Files.createDirectories(folder.resolve(pushed ? "by_push" : "by_poll")
                    .resolve("day=" + rolled.size() / 40 + "/hour=" + random.nextInt(4)));
            Path file = partition.resolve(rolled.size() + ".avro");
            Files.move(Files.writeString(partition.resolve(rolled.size() + ".avro.tmp"), "data"), file);
            rolled.add(file);
            if (pushed) {
                unannounced.add(file);
            }
            announce(adminUrls.get(random.nextInt(adminUrls.size())));
        }
    }

    void announce(String adminUrl) throws InterruptedException {
        while (!unannounced.isEmpty()) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(adminUrl + "/api/v1/rolls"))
                    .timeout(Duration.ofSeconds(5))
                    .POST(HttpRequest.BodyPublishers.ofString("{\"paths\": [\"file:" + unannounced.peek() + "\"]}"))
                    .build();
            try {
                if (http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() != 200) {
                    return;
                }
            } catch (IOException away) {
                return;
            }
            unannounced.remove();
        }
    }

    int rolled() {
        return rolled.size();
    }

    int invisible() {
        return Sets.difference(rolled, visible).size();
    }

    @Override
    public void close() throws IOException {
        impala.close();
    }
}
