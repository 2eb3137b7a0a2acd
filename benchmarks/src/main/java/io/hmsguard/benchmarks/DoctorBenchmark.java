package io.hmsguard.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.YearMonth;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "doctor", description = "The doctor on 2,400,000 partitions in a 256 MB heap. Needs 5 GB of disk.")
final class DoctorBenchmark implements Callable<Integer> {
    private static final int DESKS_WITH_FOLDERS = 20;
    private static final Duration IDLE = Duration.ofSeconds(10);
    private static final Pattern HEAP_AFTER_COLLECTION = Pattern.compile("Pause .*M->(\\d+)M");

    @Option(names = "--desks", description = "Each has 2,500 partitions (default: ${DEFAULT-VALUE}).")
    int desks = 960;

    private final Report report = new Report();

    @Override
    public Integer call() throws Exception {
        SampleTable huge = SampleTable.of("huge", desks, 2500);
        try (Warehouse warehouse = new Warehouse(Warehouse.LARGE, huge);
                Metastore metastore = warehouse.startMetastore(Map.of(), "-Xlog:gc")) {
            makeFolders(warehouse.folderOf(huge), huge);
            try (Client client = Client.connect(metastore.port())) {
                Samples.timing(1000, () -> Bystander.readTable(client.api()));
            }
            Bystander idle = Bystander.during(metastore.port(), () -> TimeUnit.SECONDS.sleep(IDLE.toSeconds()));

            Report.progress("examining");
            Path folder = warehouse.newFolder();
            Samples millis = new Samples();
            Bystander busy = Bystander.during(metastore.port(), () -> millis.time(() -> runDoctor(folder, metastore)));

            report.line(
                    "the doctor took %.1f s on %,d partitions; most heap after a collection: %d MB",
                    millis.median() / 1000, huge.partitions(), mostHeap(Files.readString(folder.resolve("gc.log"))));
            describe("idle", idle);
            describe("meanwhile", busy);
            checkFindings(
                    new JsonMapper().readTree(folder.resolve("report.json").toFile()), huge);
            report.holds("no failed bystander call", busy.failures.get() == 0);
            String log = metastore.child().log();
            report.holds(
                    "the metastore is up, with no OutOfMemoryError",
                    metastore.child().process().isAlive() && !log.contains("OutOfMemoryError"));
            report.atMost("the metastore's most heap after a collection, MB", (double) mostHeap(log), 512);
            return report.exitStatus();
        }
    }

    /** Those of some desks' partitions, and one of no partition. */
    private static void makeFolders(Path root, SampleTable table) throws IOException {
        for (int desk = 0; desk < Math.min(DESKS_WITH_FOLDERS, table.desks()); desk++) {
            for (int day = 0; day < table.days() + (desk == 0 ? 1 : 0); day++) {
                Files.createDirectories(
                        root.resolve(SampleTable.partitionName(List.of(SampleTable.desk(desk), SampleTable.day(day)))));
            }
        }
        Files.writeString(
                root.resolve("desk=" + SampleTable.desk(0) + "/day=" + SampleTable.day(table.days()) + "/data"), "1");
    }

    private void runDoctor(Path folder, Metastore metastore) throws IOException, InterruptedException {
        ProcessBuilder command = new ProcessBuilder(
                        GuardProcess.launcher().toString(),
                        "doctor",
                        "--metastore",
                        Loopback.uri(metastore.port()),
                        "--tables",
                        "risk.huge",
                        "--json")
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("report.json").toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        command.environment().put("JAVA_OPTS", "-Xmx256m -XX:+ExitOnOutOfMemoryError -Xlog:gc:file=gc.log");
        Process doctor = command.start();
        try {
            report.holds(
                    "the doctor finishes within -Xmx256m",
                    doctor.waitFor(20, TimeUnit.MINUTES) && doctor.exitValue() == 1);
        } finally {
            doctor.destroyForcibly();
        }
    }

    private void checkFindings(JsonNode result, SampleTable table) {
        YearMonth now = YearMonth.parse(result.get("time").asText().substring(0, 7));
        String year = String.valueOf(now.getYear());
        List<String> days =
                IntStream.range(0, table.days()).mapToObj(SampleTable::day).toList();
        long months = distinct(days, day -> day.substring(0, 7));
        long tiered = distinct(
                days,
                day -> day.compareTo(year) < 0
                        ? day.substring(0, 4)
                        : day.compareTo(now.toString()) < 0 ? day.substring(0, 7) : day);
        Map<String, Long> expected = Map.of(
                "desk/",
                (long) table.days(),
                "day/",
                (long) desks,
                "/months",
                desks * months,
                "/years",
                desks * distinct(days, day -> day.substring(0, 4)),
                "/tiered",
                desks * tiered,
                "desk/months",
                months);
        Map<String, Long> counted = new HashMap<>();
        for (JsonNode layout : result.findPath("layouts")) {
            long partitions = layout.get("partitions").asLong();
            counted.put(
                    layout.path("without").asText() + "/"
                            + layout.path("period").asText(),
                    partitions);
            report.line("  %,9d  %s", partitions, layout.get("description").asText());
        }
        report.holds("it saw every partition", result.get("partitions").asLong() == table.partitions());
        report.holds("its layout counts are those of the seeded names", counted.equals(expected));
        report.holds(
                "it found the one folder with no partition, and else only the folders that were left out",
                result.findValuesAsText("kind").stream()
                                .filter(kind -> !kind.equals("missing-folder"))
                                .toList()
                                .equals(List.of("too-many-partitions", "folders-without-partition"))
                        && result.findValues("examples")
                                        .get(result.get("findings").size() - 1)
                                        .size()
                                == 1);
    }

    private static long distinct(List<String> days, UnaryOperator<String> period) {
        return days.stream().map(period).distinct().count();
    }

    private static long mostHeap(String log) {
        return HEAP_AFTER_COLLECTION
                .matcher(log)
                .results()
                .mapToLong(collection -> Long.parseLong(collection.group(1)))
                .max()
                .orElseThrow();
    }

    private void describe(String when, Bystander bystander) {
        report.line(
                "%s: bystander p50 %.1f ms, p99 %.1f ms, %d of %d calls failed",
                when,
                bystander.millis.median(),
                bystander.millis.percentile(99),
                bystander.failures.get(),
                bystander.millis.size());
    }
}
