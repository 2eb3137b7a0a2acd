package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Scratch;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;

@Command(
        name = "footprint",
        description = "Time from launch to the first answer, and resident memory when idle. Linux only.")
final class FootprintBenchmark implements Callable<Integer> {
    private static final int STARTS = 5;
    private static final int IDLE_SECONDS = 20;

    @Override
    public Integer call() throws Exception {
        Samples seconds = new Samples();
        Samples megabytes = new Samples();
        try (Metastore metastore = Metastore.onDerby(HiveVersion.HIVE_4_0)) {
            for (int i = 1; i <= STARTS; i++) {
                Report.progress("start " + i + " of " + STARTS);

                try (Scratch folder = Scratch.create("benchmark");
                        GuardProcess guard = GuardProcess.start(folder.path(), metastore.port(), "")) {
                    seconds.add(guard.untilFirstCall().toMillis() / 1e3);
                    TimeUnit.SECONDS.sleep(IDLE_SECONDS);
                    megabytes.add(guard.child().residentBytes() / 1e6);
                }
            }
        }
        Report report = new Report();
        report.atMost("seconds until it has answered a call, the slowest start", seconds.percentile(100), 3);
        report.atMost("MB resident when idle, the largest", megabytes.percentile(100), 200);
        return report.exitStatus();
    }
}
