package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Metastore;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "refusal", description = "The guard against metastore.limit.partition.request, on 200,000 partitions.")
final class RefusalBenchmark implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
        try (Warehouse warehouse = new Warehouse(Warehouse.LARGE);
                Metastore metastore = warehouse.startMetastore(Map.of("metastore.limit.partition.request", "10000"));
                GuardProcess guard = GuardProcess.start(warehouse.newFolder(), metastore.port(), "")) {
            RefusalTimer own = new RefusalTimer(metastore.port(), Warehouse.LARGE, "exceeds limit", 2);
            RefusalTimer guarded = new RefusalTimer(guard.port(), Warehouse.LARGE, "it reads more than 10,000", 20);
            RefusalTimer.interleave(own, guarded);
            Report report = new Report();
            report.line(
                    "the metastore's own limit: first %.1f ms, repeated %.1f ms",
                    own.first.median(), own.repeated.median());
            report.line(
                    "hms-guard:                 first %.1f ms, repeated %.2f ms",
                    guarded.first.median(), guarded.repeated.median());
            report.atLeast("first refusal, times faster", own.first.median() / guarded.first.median(), 4);
            report.atLeast("repeated refusal, times faster", own.repeated.median() / guarded.repeated.median(), 100);
            return report.exitStatus();
        }
    }
}
