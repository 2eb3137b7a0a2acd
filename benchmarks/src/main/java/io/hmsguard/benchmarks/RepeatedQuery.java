package io.hmsguard.benchmarks;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.hmsguard.sandbox.Engine;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import java.util.List;

/** A join of three tables, as a real engine runs it again and again. */
final class RepeatedQuery {
    private static final int WARM_UP_ROUNDS = 30;
    private static final int ROUNDS = 30;

    private RepeatedQuery() {}

    /** Times it directly and through the guard in turn, and returns the calls of one run. */
    static List<byte[]> measure(Engine.Kind kind, int metastorePort, int guardPort, Report report) throws Exception {
        boolean spark = kind != Engine.Kind.TRINO;
        String name = spark ? "Spark's EXPLAIN" : "Trino's query";
        Report.progress(name);
        // Trino asks for partitions only when it runs a query. The tables have no files, so that is nearly all
        // planning.
        String sql = (spark ? "EXPLAIN " : "")
                + "SELECT count(*) FROM risk.%s a JOIN risk.%s b ON a.field_1 = b.field_1 JOIN risk.%s c ON b.field_1 = c.field_1"
                        .formatted(QueryReplay.tableName(0), QueryReplay.tableName(1), QueryReplay.tableName(2))
                + " WHERE a.day = '%1$s' AND b.day = '%1$s' AND c.day = '%1$s'".formatted(SampleTable.day(3));
        try (SwitchingRelay relay = new SwitchingRelay(metastorePort);
                Engine engine = new Engine(kind, relay.port())) {
            Samples direct = new Samples();
            Samples guarded = new Samples();
            for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
                relay.switchTo(metastorePort);
                (round < 0 ? new Samples() : direct).time(() -> engine.rows(sql));
                relay.switchTo(guardPort);
                relay.calls.clear();
                (round < 0 ? new Samples() : guarded).time(() -> engine.rows(sql));
            }
            List<byte[]> calls = List.copyOf(relay.calls);
            Multiset<String> methods = LinkedHashMultiset.create();
            for (byte[] call : calls) {
                methods.add(Messages.header(call).name);
            }
            report.line(
                    "%s: %.0f ms directly, %.0f ms through the guard; it calls %s",
                    name, direct.median(), guarded.median(), methods);
            report.atMost(name + ", guard / direct", guarded.median() / direct.median(), 1);
            return calls;
        }
    }
}
