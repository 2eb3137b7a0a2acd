package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Engine;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import picocli.CommandLine.Command;

@Command(
        name = "cache",
        description =
                "Engines' repeated calls: direct, Hive's CachedStore, and the guard's cache. Takes about 6 minutes.")
final class CacheBenchmark implements Callable<Integer> {
    private static final SampleTable TRADES = SampleTable.of("trades", 20, 1000);
    private static final List<String> HEAP = List.of("-Xmx1g", "-XX:+UseG1GC");
    private static final Duration WARM_UP = Duration.ofSeconds(12);
    private static final Duration RUN = Duration.ofSeconds(10);
    private static final int ROUNDS = 25;
    private static final int LISTINGS = 8;

    private final Report report = new Report();

    @Override
    public Integer call() throws Exception {
        List<SampleTable> tables = IntStream.range(0, QueryReplay.TABLES)
                .mapToObj(i -> SampleTable.of(QueryReplay.tableName(i), 4, 25))
                .toList();
        try (Warehouse warehouse = new Warehouse(
                        Stream.concat(tables.stream(), Stream.of(TRADES)).toArray(SampleTable[]::new));
                Metastore metastore = Metastore.logging(HiveVersion.HIVE_3_1, warehouse.postgres(), HEAP, Map.of());
                GuardProcess guard = startGuard(warehouse, metastore, "cache: {rules: [{name: all}]}")) {
            for (SampleTable table : tables.subList(0, 3)) {
                for (String partition : table.partitionNames()) {
                    Files.createDirectories(warehouse.folderOf(table).resolve(partition));
                }
            }
            // A metastore that has just started is slow, which would flatter the guard.
            Throughput.measure(metastore.port(), 2, "engine", WARM_UP, (client, number, round) -> {
                String table = QueryReplay.tableName(round % QueryReplay.TABLES);
                client.api().get_database("risk");
                client.api().get_table_req(new GetTableRequest("risk", table));
                client.api().get_partitions_by_filter("risk", table, Workload.days(0, 4), (short) -1);
            });
            QueryReplay replay = new QueryReplay(
                    List.of(
                            RepeatedQuery.measure(Engine.Kind.SPARK_3, metastore.port(), guard.port(), report),
                            RepeatedQuery.measure(Engine.Kind.TRINO, metastore.port(), guard.port(), report)),
                    metastore.port());
            compareArms(replay, warehouse, metastore, guard);
            oneClient(metastore, guard);
            pacedListings(warehouse, metastore);
        }
        return report.exitStatus();
    }

    private static GuardProcess startGuard(Warehouse warehouse, Metastore metastore, String section)
            throws IOException {
        return GuardProcess.withPolicy(warehouse.newFolder(), metastore.port(), "-Xmx512m", "version: 1\n" + section);
    }

    private void compareArms(QueryReplay replay, Warehouse warehouse, Metastore metastore, GuardProcess guard)
            throws Exception {
        report.line("%n%-26s %10s %22s %32s", "", "calls/s", "stale table reads", "metastore CPU, ms / 1,000 calls");
        double direct = arm("direct", replay, metastore.port(), metastore).callsPerSecond();
        QueryReplay.Measured strict = arm("guard, max-staleness: 0s", replay, guard.port(), metastore);
        Path policy = guard.folder().resolve("policy.yaml");
        String strictPolicy = Files.readString(policy);
        Files.writeString(policy, strictPolicy.replace("cache: {", "cache: {max-staleness: 1s, "));
        QueryReplay.Measured lenient = arm("guard, max-staleness: 1s", replay, guard.port(), metastore);
        Files.writeString(policy, strictPolicy);
        Map<String, String> cachedStore = Map.of(
                "metastore.rawstore.impl",
                "org.apache.hadoop.hive.metastore.cache.CachedStore",
                // Its estimate of its own size does not work on Java 17, and zero turns that off.
                "metastore.cached.rawstore.max.cache.memory",
                "0");
        try (Metastore cached = Metastore.logging(HiveVersion.HIVE_3_1, warehouse.postgres(), HEAP, cachedStore)) {
            awaitIdle(cached);
            arm("CachedStore", replay, cached.port(), cached);
        }
        report.atLeast("calls a second at 0s, guard / direct", strict.callsPerSecond() / direct, 5);
        report.atLeast("calls a second at 1s, guard / direct", lenient.callsPerSecond() / direct, 30);
        report.holds("no stale read at 0s", strict.staleReads() == 0);
    }

    /** CachedStore loads every table when it starts, and does not say when it has. */
    private static void awaitIdle(Metastore metastore) throws InterruptedException {
        Duration before = Duration.ZERO;
        for (int second = 0;
                second < 120 && QueryReplay.cpuOf(metastore).minus(before).toMillis() > 50;
                second++) {
            before = QueryReplay.cpuOf(metastore);
            TimeUnit.SECONDS.sleep(1);
        }
    }

    private QueryReplay.Measured arm(String name, QueryReplay replay, int port, Metastore serving) throws Exception {
        replay.run(port, serving, WARM_UP);
        QueryReplay.Measured result = replay.run(port, serving, RUN);
        report.line(
                "%-26s %,10.0f %22s %,32.0f",
                name,
                result.callsPerSecond(),
                String.format(Locale.ROOT, "%,d of %,d", result.staleReads(), result.tableReads()),
                result.cpuMillisPerThousand());
        return result;
    }

    /** Each number gives another filter for the same 1,000 partitions. */
    private static byte[] thousandPartitions(int number) throws TException {
        String filter = "desk = \"desk003\" and day > \"0" + number + "\"";
        return Messages.call(
                "get_partitions_by_filter",
                new ThriftHiveMetastore.get_partitions_by_filter_args("risk", TRADES.name(), filter, (short) -1));
    }

    private void oneClient(Metastore metastore, GuardProcess guard) throws Exception {
        Samples direct = new Samples();
        Samples first = new Samples();
        Samples miss = new Samples();
        Samples hit = new Samples();
        int replyBytes = RawCall.learn(metastore.port(), thousandPartitions(0)).replyBytes();
        try (SocketChannel toMetastore = RawCall.connect(metastore.port());
                SocketChannel toGuard = RawCall.connect(guard.port());
                Client writer = Client.connect(metastore.port())) {
            Table table = writer.api()
                    .get_table_req(new GetTableRequest("risk", TRADES.name()))
                    .getTable();
            for (int round = -ROUNDS; round < ROUNDS; round++) {
                RawCall call = new RawCall(ByteBuffer.wrap(thousandPartitions(ROUNDS + round)), replyBytes);
                (round < 0 ? new Samples() : direct).time(() -> call.makeOn(toMetastore));
                (round < 0 ? new Samples() : first).time(() -> call.makeOn(toGuard));
                writer.api().alter_table("risk", TRADES.name(), table);
                (round < 0 ? new Samples() : miss).time(() -> call.makeOn(toGuard));
                (round < 0 ? new Samples() : hit).time(() -> call.makeOn(toGuard));
            }
        }
        report.line(
                "%nA filter for 1,000 partitions: %.1f ms directly, %.1f ms for a hit, %.1f ms for a miss after a change",
                direct.median(), hit.median(), miss.median());
        report.line("The first time, when the partition limit has it counted too: %.1f ms", first.median());
        report.atLeast("direct / hit", direct.median() / hit.median(), 10);
        report.atMost("miss / direct", miss.median() / direct.median(), 1.3);
    }

    private void pacedListings(Warehouse warehouse, Metastore metastore) throws Exception {
        byte[] request = Messages.call(
                "get_partitions", new ThriftHiveMetastore.get_partitions_args("risk", TRADES.name(), (short) -1));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (GuardProcess guard = startGuard(warehouse, metastore, "partitions: {over-limit: pace}")) {
            RawCall listing = RawCall.learn(guard.port(), request);
            Callable<Boolean> list = () -> {
                try (SocketChannel channel = RawCall.connect(guard.port())) {
                    listing.makeOn(channel);
                    return true;
                }
            };
            Samples one = new Samples();
            Samples eight = new Samples();
            for (int round = 0; round < 5; round++) {
                one.time(list::call);
                eight.time(() -> {
                    for (Future<Boolean> each : threads.invokeAll(Collections.nCopies(LISTINGS, list))) {
                        each.get();
                    }
                });
            }
            report.line(
                    "%nPaced listings of 20,000 partitions with no cache rule: one takes %.0f ms, eight at once %.0f ms",
                    one.median(), eight.median());
            report.atMost("eight / one", eight.median() / one.median(), 2.5);
        } finally {
            threads.shutdown();
        }
    }
}
