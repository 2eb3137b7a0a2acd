package io.hmsguard.sandbox.demo;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.TException;

/** A real metastore, the guard in front of it, Hive's own client in front of that, and Flume. */
public final class Demo {
    static final SampleTable TRADES = SampleTable.of("trades", 80, 250);
    static final SampleTable POSITIONS = SampleTable.of("positions", 4, 100);
    static final SampleTable CLICKS = new SampleTable("web", "clicks", 6, 120, 8);

    private static String policy(Path schemas) {
        return """
            version: 1
            partitions:
              max-partitions: 2000
              rules:
                - name: nightly-export
                  users: [etl]
                  max-partitions: 300
                  over-limit: pace
                - name: tighter-web
                  tables: ["web.*"]
                  max-partitions: 200
                  mode: observe
                - name: risk
                  tables: ["risk.*"]
                  max-partitions: 500
                  message: Ask the data platform team for an exception.
            schemas:
              roots: ["%s"]
              inline: true
              compatibility: backward
            freshness:
              rules:
                - name: flume
                  tables: [web.events]
                  watch: push
                  add-partitions: true
            """.formatted(schemas);
    }

    private Demo() {}

    public static void main(String[] args) throws Exception {
        boolean exit = List.of(args).equals(List.of("--exit"));
        if (args.length > 0 && !exit) {
            System.err.println("Usage: hms-guard demo [--exit]");
            System.exit(List.of("--help", "-h").contains(args[0]) ? 0 : 2);
        }
        try (Scratch folder = Scratch.create("demo");
                Metastore metastore = step(
                        "Starting a Hive 4.0.1 metastore with a table of 20,000 partitions",
                        () -> Metastore.onDerby(HiveVersion.HIVE_4_0, TRADES, POSITIONS, CLICKS));
                GuardProcess guard = step(
                        "Starting the guard",
                        () -> GuardProcess.withFiles(
                                folder.path(),
                                metastore.port(),
                                "",
                                policy(folder.path().resolve("schemas")),
                                "impala: {dry-run: true}"));
                Clicks clicks = step(
                        "Starting a Flume agent",
                        () -> new Clicks(metastore, guard, folder.path().resolve("schemas")))) {
            showScans(guard.port());
            step(
                            "A runaway job lists partitions on " + RunawayJob.CONNECTIONS
                                    + " connections, while an analyst opens a table",
                            () -> RunawayJob.compare(metastore.port(), guard.port()))
                    .forEach(line -> System.out.println("  " + line));
            System.out.println();
            List<String> outcome = step(
                    "Flume rolls a file into a new hour. There is no Impala, so this is a dry run", clicks::rollAFile);
            outcome.forEach(line -> System.out.println("  " + line));
            System.out.println();
            Traffic traffic = new Traffic(guard.port(), clicks);
            step("Making varied traffic for the dashboard", traffic::sendOneOfEach);
            System.out.printf(
                    """

                    Dashboard          %s
                    Point an engine at hive.metastore.uris=%s
                    Edit, live         %s
                    """,
                    guard.adminUrl(), Loopback.uri(guard.port()), folder.path().resolve("policy.yaml"));
            if (!exit) {
                System.out.println("\nPress Ctrl-C to stop.");
                traffic.trickleUntil(guard.child().process().onExit());
            }
        }
    }

    private static void showScans(int port) throws TException {
        Configuration conf = MetastoreConf.newMetastoreConf();
        MetastoreConf.setVar(conf, MetastoreConf.ConfVars.THRIFT_URIS, Loopback.uri(port));
        try (HiveMetaStoreClient hive = new HiveMetaStoreClient(conf)) {
            System.out.println("\nHive's client lists every partition, as for: select * from risk.trades limit 200");
            try {
                hive.listPartitions("risk", "trades", (short) -1);
                throw new IllegalStateException("the guard served an unbounded scan");
            } catch (MetaException refusal) {
                System.out.println("  " + refusal.getMessage());
            }
            System.out.println("\nThe same client, as for: select * from risk.trades where desk = 'desk007'");
            int served = hive.listPartitionsByFilter("risk", "trades", "desk = \"desk007\"", (short) -1)
                    .size();
            System.out.println("  served: " + served + " partitions\n");
        }
    }

    /** Prints a dot a second while the work runs. */
    @SuppressWarnings("FutureReturnValueIgnored") // printing does not fail
    private static <T> T step(String title, Callable<T> work) throws Exception {
        System.out.print(title + " ");
        ScheduledExecutorService dots = Executors.newSingleThreadScheduledExecutor();
        dots.scheduleAtFixedRate(() -> System.out.print("."), 0, 1, TimeUnit.SECONDS);
        try {
            return work.call();
        } finally {
            dots.shutdownNow();
            System.out.println();
        }
    }
}
