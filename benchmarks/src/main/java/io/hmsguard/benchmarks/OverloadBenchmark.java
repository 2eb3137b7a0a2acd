package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Metastore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "overload",
        description = "Workloads that hurt a 512 MB metastore, directly and through the guard. Takes about 15 minutes.")
final class OverloadBenchmark implements Callable<Integer> {
    static final String GUARD_HEAP = "-Xmx512m -XX:+ExitOnOutOfMemoryError";

    private static final List<String> METASTORE_HEAP = List.of("-Xmx512m", "-XX:+UseG1GC", "-Xlog:gc");
    private static final Map<String, String> EVENTS_FOR_ALL =
            Map.of("metastore.metastore.event.db.notification.api.auth", "false");
    private static final String QUIET = "quiet";
    private static final String OUT_OF_MEMORY = "OutOfMemoryError";
    private static final Duration DIRECT_LIMIT = Duration.ofSeconds(40);
    private static final Duration GUARDED_LIMIT = Duration.ofMinutes(5);

    enum Arm {
        GUARD,
        DIRECT
    }

    private record Result(LoadRun load, double bystanderMillis, int failures, boolean outOfMemory) {}

    @Option(names = "--arm", split = ",", description = "Only guard, or only direct.")
    Set<Arm> arms = EnumSet.allOf(Arm.class);

    @Option(
            names = "--workload",
            split = ",",
            description = "Only these, by the names in the report. \"quiet\" measures the cost without trouble.")
    Set<String> chosen = Set.of();

    @Option(names = "--max-bytes-in-flight", description = "In place of the policy's default.")
    String maxBytes = "";

    private final Report report = new Report();

    @Override
    public Integer call() throws Exception {
        List<String> known = Stream.concat(
                        Stream.of(QUIET), Workload.all(Path.of("")).stream().map(Workload::name))
                .toList();
        if (!known.containsAll(chosen)) {
            System.err.println("--workload: choose from " + String.join(", ", known));
            return 2;
        }
        try (Warehouse warehouse = new Warehouse(Warehouse.LARGE, OverloadData.ORDINARY)) {
            Map<Boolean, List<Workload>> looped = Workload.all(warehouse.folder()).stream()
                    .filter(workload -> isChosen(workload.name()))
                    .collect(Collectors.partitioningBy(workload -> workload.style() == Workload.Style.LOOP));
            List<Workload> once = Objects.requireNonNull(looped.get(false));
            if (!once.isEmpty()) {
                OverloadData.seedTheRest(warehouse);
            }
            try (Metastore metastore = Metastore.start(warehouse.postgres(), METASTORE_HEAP, EVENTS_FOR_ALL)) {
                warmUp(metastore, Duration.ofSeconds(15));
                compareSpeeds(Objects.requireNonNull(looped.get(true)), warehouse, metastore);
                for (Workload workload : once) {
                    // A new guard knows nothing of the tables or of the metastore.
                    try (GuardProcess guard = startGuard(warehouse, metastore, workload.user())) {
                        measure(workload, metastore, guard);
                    }
                }
            }
        }
        return report.exitStatus();
    }

    /** These share one guard, whose compiler would otherwise take much of the two cores. */
    private void compareSpeeds(List<Workload> loops, Warehouse warehouse, Metastore metastore) throws Exception {
        try (GuardProcess guard = startGuard(warehouse, metastore, "")) {
            for (Workload workload : loops) {
                Report.progress("warming up with " + workload.name());
                new LoadRun(workload, guard.port()).run(GUARDED_LIMIT, () -> false);
                measure(workload, metastore, guard);
            }
            if (isChosen(QUIET)) {
                report.line("%nquiet");
                QuietLoad.ordinaryClients(report, metastore.port(), guard.port());
                QuietLoad.largeMetastore(report, warehouse, metastore.port());
            }
        }
    }

    private boolean isChosen(String name) {
        return chosen.isEmpty() || chosen.contains(name);
    }

    private static void warmUp(Metastore metastore, Duration time) throws Exception {
        Report.progress("warming up the metastore");
        Throughput.measure(metastore.port(), 2, "user#", time, (client, number, round) -> {
            QuietLoad.ordinaryCall(client, number, round);
            if (round % 100 == 0) {
                client.api()
                        .get_partitions_by_filter("risk", Warehouse.LARGE.name(), Workload.days(0, 1000), (short) -1);
            }
        });
    }

    private void measure(Workload workload, Metastore metastore, GuardProcess guard) throws Exception {
        report.line("%n%s: %d x %s", workload.name(), workload.clients(), workload.about());
        Result guarded = null;
        if (arms.contains(Arm.GUARD)) {

            guarded = run("guard ", workload, metastore, guard.port(), GUARDED_LIMIT);
            boolean unharmed = !guarded.outOfMemory && guard.child().process().isAlive();
            report.holds(
                    "no OutOfMemoryError, no failed bystander call, and the load completes",
                    unharmed && guarded.failures == 0 && guarded.load.isComplete());
            recover(metastore, guarded);
        }
        if (arms.contains(Arm.DIRECT)) {
            Result direct = run("direct", workload, metastore, metastore.port(), DIRECT_LIMIT);
            recover(metastore, direct);
            if (guarded != null && workload.style() == Workload.Style.LOOP) {
                boolean listings = workload.rows() != Workload.ANY;
                report.atMost(
                        "bystander's median, guard / direct",
                        guarded.bystanderMillis / direct.bystanderMillis,
                        listings ? 0.05 : 0.5);
                report.atLeast(
                        "load's throughput, guard / direct", guarded.load.perSecond() / direct.load.perSecond(), 0.7);
            }
        }
    }

    private GuardProcess startGuard(Warehouse warehouse, Metastore metastore, String user) throws IOException {
        String policy = "version: 1\n"
                + (maxBytes.isEmpty() ? "" : "load: {max-bytes-in-flight: " + maxBytes + "}\n")
                + (user.equals(Workload.PACED_USER)
                        ? "partitions: {rules: [{name: export, users: " + Workload.PACED_USER
                                + ", over-limit: pace}]}\n"
                        : "");
        return GuardProcess.withPolicy(warehouse.newFolder(), metastore.port(), GUARD_HEAP, policy);
    }

    private Result run(String arm, Workload workload, Metastore metastore, int port, Duration limit) throws Exception {
        int logBefore = metastore.child().log().length();
        LoadRun load = new LoadRun(workload, port);
        AtomicInteger day = new AtomicInteger();
        Client.Call smallListing = api -> api.get_partitions_by_filter(
                "risk", Warehouse.LARGE.name(), Workload.onePartition(79, day.getAndIncrement()), (short) -1);
        Bystander[] watched = new Bystander[1];
        Bystander listing = Bystander.during(
                port,
                smallListing,
                Duration.ofSeconds(1),
                () -> true,
                () -> watched[0] = Bystander.during(
                        port,
                        Bystander::readTable,
                        Duration.ofMillis(200),
                        load::isAtFullStrength,
                        () -> load.run(limit, () -> metastore.child().log().contains(OUT_OF_MEMORY))));
        Bystander reading = watched[0];
        String log = metastore.child().log().substring(logBefore);
        Result result = new Result(
                load,
                reading.millis.median(),
                reading.failures.get() + listing.failures.get(),
                log.contains(OUT_OF_MEMORY));
        report.line(
                "%s %s; %s; bystander median %,.1f ms, worst %,.0f ms, %d of %d failed",
                arm,
                load,
                result.outOfMemory
                        ? "OUT OF MEMORY"
                        : log.lines()
                                        .filter(line -> line.contains("Pause Full"))
                                        .count() + " full collections",
                result.bystanderMillis,
                Math.max(reading.millis.percentile(100), listing.millis.percentile(100)),
                result.failures,
                reading.millis.size() + listing.millis.size());
        return result;
    }

    private static void recover(Metastore metastore, Result result) throws Exception {
        if (result.outOfMemory || !result.load.isComplete()) {
            metastore.child().kill();
            metastore.restart();
            warmUp(metastore, Duration.ofSeconds(3));
        }
    }
}
