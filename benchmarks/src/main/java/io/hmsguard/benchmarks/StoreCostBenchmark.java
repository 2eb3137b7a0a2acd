package io.hmsguard.benchmarks;

import static org.awaitility.Awaitility.await;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.FilerFiles;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SeaweedFS;
import io.hmsguard.sandbox.StoreProxy;
import java.nio.file.Files;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "store-cost",
        description =
                "The requests that an idle table in S3 costs, by SeaweedFS behind a counting proxy. Takes about 2 minutes.")
final class StoreCostBenchmark implements Callable<Integer> {
    private static final int POLLS = 40;
    private static final int POLLS_A_DAY = 8640;
    private static final int SWEEPS_A_DAY = 144;

    /** The requests of one table. */
    private record StoreRequests(double poll, int sweep) {
        long perDay() {
            return Math.round(poll * POLLS_A_DAY) + (long) sweep * SWEEPS_A_DAY;
        }
    }

    @Option(names = "--weed", description = "SeaweedFS's program, if it is not on the PATH.")
    java.nio.file.Path weed = java.nio.file.Path.of(SeaweedFS.PROGRAM);

    private final Report report = new Report();

    @Override
    public Integer call() throws Exception {
        Report.progress("starting SeaweedFS and a metastore");
        try (SeaweedFS store = new SeaweedFS(weed);
                Warehouse warehouse = new Warehouse();
                Metastore metastore = warehouse.startMetastore(store.hadoopSettings())) {
            for (List<String> keys : List.of(List.of("day", "hour"), List.of("day"))) {
                List<StoreRequests> costs = new ArrayList<>();
                for (int partitions : List.of(1000, 10_000)) {
                    String name = String.join("_", keys) + "_" + partitions;
                    createTable(store, metastore, name, keys, partitions);
                    StoreRequests cost = measure(store, metastore, warehouse.newFolder(), name);
                    report.line(
                            "%,d partitions by %s: an idle poll %.1f requests, a sweep %d; %,d a day, or %,d with events alone",
                            partitions,
                            String.join(" and ", keys),
                            cost.poll,
                            cost.sweep,
                            cost.perDay(),
                            cost.sweep * SWEEPS_A_DAY);
                    costs.add(cost);
                }
                report.atMost("an idle poll at 10,000 / at 1,000", costs.get(1).poll / costs.get(0).poll, 2);
                report.atMost(
                        "a day at 10,000 / at 1,000",
                        costs.get(1).perDay() / (double) costs.get(0).perDay(),
                        2);
            }
        }
        return report.exitStatus();
    }

    /** Each partition's folder has one file. The metastore is not told of them, since a listing does not depend on that. */
    private static void createTable(
            SeaweedFS store, Metastore metastore, String name, List<String> keys, int partitions) throws Exception {
        Report.progress("writing " + name);
        String location = store.url("/" + name);
        LocalDate first = LocalDate.of(1998, 1, 1);
        List<String> files = IntStream.range(0, partitions)
                .mapToObj(i -> keys.size() == 1
                        ? "day=" + first.plusDays(i)
                        : String.format(Locale.ROOT, "day=%s/hour=%02d", first.plusDays(i / 24), i % 24))
                .map(folder -> location + "/" + folder + "/1.avro")
                .toList();
        FilerFiles filer = new FilerFiles(store);
        filer.write(files.subList(0, partitions - 1));
        filer.write(files.subList(partitions - 1, partitions));
        Table table = HourlyTable.draft("default", name, location, "");
        table.setPartitionKeys(table.getPartitionKeys().subList(0, keys.size()));
        try (Client direct = Client.connect(metastore.port())) {
            direct.api().create_table(table);
        }
    }

    /** The sweep is that of a restart, when the folders are known. Only the pace of the polls is not the default. */
    private static StoreRequests measure(SeaweedFS store, Metastore metastore, java.nio.file.Path folder, String table)
            throws Exception {
        String policy = "version: 1\nfreshness: {poll-interval: 200ms, rules: {name: idle, tables: default." + table
                + ", watch: %s}}";
        try (StoreProxy proxy = new StoreProxy(store.port());
                GuardProcess guard = GuardProcess.withFiles(
                        folder,
                        metastore.port(),
                        "",
                        policy.formatted("poll"),
                        "hadoop: {conf-dir: '" + store.confDir(hadoopSettings(proxy)) + "'}")) {
            long polls = awaitScans(guard, "poll", 2);
            int before = proxy.requests().size();
            polls = awaitScans(guard, "poll", polls + POLLS) - polls;
            double poll = (proxy.requests().size() - before) / (double) polls;

            guard.child().close();
            Files.writeString(folder.resolve("policy.yaml"), policy.formatted("push"));
            before = proxy.requests().size();
            guard.restart();
            awaitScans(guard, "sweep", 1);
            return new StoreRequests(poll, proxy.requests().size() - before);
        }
    }

    /** SeaweedFS would give the 5,000 entries a page that S3A asks for, where AWS gives 1,000. */
    private static Map<String, String> hadoopSettings(StoreProxy proxy) {
        Map<String, String> settings = SeaweedFS.hadoopSettings(proxy.port());
        settings.put("fs.s3a.paging.maximum", "1000");
        return settings;
    }

    private static long awaitScans(GuardProcess guard, String kind, long count) {
        return await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(5))
                .until(() -> PollCost.scans(guard, kind), scans -> scans >= count);
    }
}
