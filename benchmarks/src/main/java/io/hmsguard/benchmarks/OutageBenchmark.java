package io.hmsguard.benchmarks;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.hmsguard.benchmarks.FullListing.Ending;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Metastore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "outage",
        description =
                "8 full listings of 200,000 partitions at once: direct, refused and paced. Takes about 10 minutes.")
final class OutageBenchmark implements Callable<Integer> {
    private static final int LISTINGS = 8;
    private static final int WARM_UP_ROUNDS = 50;
    /** The bystander is watched for at least this long, idle and under load alike. */
    private static final Duration WINDOW = Duration.ofSeconds(30);

    enum Arm {
        REJECT,
        PACE,
        DIRECT
    }

    private record Result(Multiset<Ending> endings, Bystander bystander) {}

    @Option(names = "--arm", split = ",", description = "Only these of reject, pace and direct.")
    Set<Arm> arms = EnumSet.allOf(Arm.class);

    private final Report report = new Report();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> names = Warehouse.LARGE.partitionNames();
    private int users;

    @Override
    public Integer call() throws Exception {
        try (Warehouse warehouse = new Warehouse(Warehouse.LARGE)) {
            try (Metastore metastore = warehouse.startMetastore(Map.of())) {
                if (arms.contains(Arm.REJECT)) {
                    reject(warehouse, metastore);
                }
                if (arms.contains(Arm.PACE)) {
                    pace(warehouse, metastore);
                }
                if (arms.contains(Arm.DIRECT)) {
                    direct(metastore); // last, as the metastore may not survive it
                }
            }
        }
        return report.exitStatus();
    }

    private void reject(Warehouse warehouse, Metastore metastore) throws Exception {
        try (GuardProcess guard = GuardProcess.start(warehouse.newFolder(), metastore.port(), "-Xmx256m")) {
            Report.progress("warming up reads");
            readTable(guard.port(), 3000);
            burst("first reject", guard.port());
            Report.progress("warming up refusals");
            for (int round = 0; round < WARM_UP_ROUNDS; round++) {
                listAtOnce(guard.port(), Duration.ofMinutes(1));
                readTable(guard.port(), 100);
            }
            report.atMost("reject: bystander p99 / idle p99", burst("reject", guard.port()), 2);
        }
    }

    private static void readTable(int port, int times) throws Exception {
        try (Client client = Client.connect(port)) {
            Samples.timing(times, () -> Bystander.readTable(client.api()));
        }
    }

    /** Returns the bystander's p99, as a multiple of what it is with no load. */
    private double burst(String name, int port) throws Exception {
        Report.progress("idle");
        Bystander idle = Bystander.during(port, () -> TimeUnit.SECONDS.sleep(WINDOW.toSeconds()));
        describe("idle", "", idle);
        Result result = run(name, port, Duration.ofMinutes(1));
        report.holds(name + ": 8 refusals", result.endings.count(Ending.REFUSED) == LISTINGS);
        return result.bystander.millis.percentile(99) / idle.millis.percentile(99);
    }

    private void pace(Warehouse warehouse, Metastore metastore) throws Exception {
        String policy = "version: 1\npartitions: {over-limit: pace}";
        try (GuardProcess guard = GuardProcess.withPolicy(
                warehouse.newFolder(), metastore.port(), "-Xmx256m -XX:+ExitOnOutOfMemoryError", policy)) {
            Result result = run("pace", guard.port(), Duration.ofMinutes(20));
            report.holds("pace: 8 complete replies", result.endings.count(Ending.COMPLETE) == LISTINGS);
            report.holds("pace: no failed bystander call", result.bystander.failures.get() == 0);
            report.holds(
                    "pace: the guard stays within -Xmx256m",
                    guard.child().process().isAlive());
        }
    }

    private void direct(Metastore metastore) throws Exception {
        Result result = run("direct", metastore.port(), Duration.ofMinutes(3));
        boolean outOfMemory = metastore.child().log().contains("OutOfMemoryError");
        report.line("direct: the metastore's log %s an OutOfMemoryError", outOfMemory ? "shows" : "does not show");
        report.holds(
                "direct: the metastore stalls or dies",
                result.endings.count(Ending.COMPLETE) < LISTINGS
                        && (outOfMemory || result.bystander.failures.get() > 0));
    }

    private Result run(String name, int port, Duration limit) throws Exception {
        Report.progress(name + ", for at most " + limit.toMinutes() + " min");
        Multiset<Ending> endings = EnumMultiset.create(Ending.class);
        Samples millis = new Samples();
        Bystander bystander = Bystander.during(port, () -> {
            millis.time(() -> endings.addAll(listAtOnce(port, limit)));
            TimeUnit.MILLISECONDS.sleep(WINDOW.toMillis() - (long) millis.median());
        });
        describe(name, "%s in %.1f s; ".formatted(endings, millis.median() / 1000), bystander);
        return new Result(endings, bystander);
    }

    /** Each as a new user, so that none gains from what the guard has counted for another. */
    private List<Ending> listAtOnce(int port, Duration limit) throws Exception {
        List<FullListing> listings = Stream.generate(() -> new FullListing(port, "user" + ++users, limit, names))
                .limit(LISTINGS)
                .toList();
        List<Ending> endings = new ArrayList<>();
        for (Future<Ending> ending : threads.invokeAll(listings, limit.toSeconds(), TimeUnit.SECONDS)) {
            endings.add(ending.isCancelled() ? Ending.FAILED : ending.get());
        }
        return endings;
    }

    private void describe(String name, String listings, Bystander bystander) {
        Samples millis = bystander.millis;
        report.line(
                "%s: %sbystander p50 %.1f ms, p99 %.1f ms, worst %.0f ms, %d of %d calls failed",
                name,
                listings,
                millis.median(),
                millis.percentile(99),
                millis.percentile(100),
                bystander.failures.get(),
                millis.size());
    }
}
