package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "scale", description = "A refusal on 2,400,000 partitions against one on 200,000. Needs 5 GB of disk.")
final class ScaleBenchmark implements Callable<Integer> {
    private static final SampleTable HUGE = SampleTable.of("huge", 960, 2500);
    private static final String WORDS = "it reads more than 10,000";

    @Override
    public Integer call() throws Exception {
        try (Warehouse warehouse = new Warehouse(Warehouse.LARGE, HUGE);
                Metastore metastore = warehouse.startMetastore(Map.of());
                GuardProcess guard = GuardProcess.start(warehouse.newFolder(), metastore.port(), "")) {
            RefusalTimer large = new RefusalTimer(guard.port(), Warehouse.LARGE, WORDS, 0);
            RefusalTimer huge = new RefusalTimer(guard.port(), HUGE, WORDS, 0);
            RefusalTimer.interleave(large, huge);
            Report report = new Report();
            report.line(
                    "first refusal: %.1f ms on 200,000 partitions, %.1f ms on 2,400,000",
                    large.first.median(), huge.first.median());
            report.atMost("2,400,000 / 200,000", huge.first.median() / large.first.median(), 2);
            return report.exitStatus();
        }
    }
}
