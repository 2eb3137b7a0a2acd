package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.SampleTable;
import java.time.Duration;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.thrift.TException;

/** Measures what the guard costs while the metastore has no trouble. Direct and guarded rounds take turns. */
final class QuietLoad {
    private static final int ROUNDS = 9;
    private static final int WARM_UP_ROUNDS = 2;
    private static final Duration ROUND = Duration.ofSeconds(2);
    private static final int SCRIPTED_MILLIS = 100;

    private QuietLoad() {}

    /** As an engine plans: a database, tables, names, ten partitions of a small table, and one of a large. */
    static void ordinaryCall(Client client, int number, int round) throws TException {
        var api = client.api();
        String table = OverloadData.ORDINARY.name();
        switch (round % 8) {
            case 0 -> api.get_database("risk");
            case 1 -> api.get_partition_names("risk", table, (short) -1);
            case 2 ->
                api.get_partitions_by_filter(
                        "risk", table, "day = \"" + SampleTable.day(round % 100) + "\"", (short) -1);
            case 3 ->
                api.get_partitions_by_filter(
                        "risk", Warehouse.LARGE.name(), Workload.onePartition(number, round % 32), (short) -1);
            default -> api.get_table_req(new GetTableRequest("risk", round % 2 == 0 ? table : Warehouse.LARGE.name()));
        }
    }

    static void ordinaryClients(Report report, int metastorePort, int guardPort) throws Exception {
        Report.progress("warming up the guard");
        // At the metastore's own rate, the guard's compiler would still be at work minutes later.
        Throughput.measure(guardPort, 16, "user#", Duration.ofSeconds(45), (client, number, round) -> {
            for (int i = 0; i < 10; i++) {
                client.api().getStatus();
            }
            ordinaryCall(client, number, round);
        });
        compare(report, "16 ordinary clients", metastorePort, guardPort, 16, QuietLoad::ordinaryCall);
    }

    static void largeMetastore(Report report, Warehouse warehouse, int metastorePort) throws Exception {
        try (ReplayServer replay = new ReplayServer(0, metastorePort, Duration.ofMillis(SCRIPTED_MILLIS));
                GuardProcess guard =
                        GuardProcess.start(warehouse.newFolder(), replay.port(), OverloadBenchmark.GUARD_HEAP)) {
            compare(
                    report,
                    "200 callers of a metastore that serves any number in 100 ms",
                    replay.port(),
                    guard.port(),
                    200,
                    (client, number, round) -> Bystander.readTable(client.api()));
        }
    }

    private static void compare(
            Report report, String what, int directPort, int guardPort, int clients, Throughput.Step<Client> step)
            throws Exception {
        Report.progress(what);
        Samples direct = new Samples();
        Samples guarded = new Samples();
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
            (round < 0 ? new Samples() : direct).add(Throughput.measure(directPort, clients, "user#", ROUND, step));
            (round < 0 ? new Samples() : guarded).add(Throughput.measure(guardPort, clients, "user#", ROUND, step));
        }
        report.line(
                "%s: %,.0f calls a second directly, %,.0f through the guard", what, direct.median(), guarded.median());
        report.atLeast(what + ", guard / direct", guarded.median() / direct.median(), 0.9);
    }
}
