package io.hmsguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Hdfs;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;

/** What an ordinary poll of an idle table asks of the NameNode, by its own audit trail. */
final class PollCost {
    static final SampleTable SMALL = new SampleTable("risk", "small", 100, 100, 1);
    static final SampleTable LARGE = new SampleTable("risk", "large", 100, 1000, 1);

    private static final int POLLS = 50;
    private static final String USER = "poller";

    private PollCost() {}

    static double callsPerPoll(SampleTable table, Hdfs hdfs, Metastore metastore, Path folder) throws Exception {
        Report.progress("making " + table.partitions() + " folders");
        String location = hdfs.url("/idle/" + table.name());
        try (FileSystem files = HdfsClient.open(hdfs);
                Client direct = Client.connect(metastore.port())) {
            for (int i = 0; i < table.partitions(); i++) {
                files.mkdirs(
                        new org.apache.hadoop.fs.Path(location + "/" + SampleTable.partitionName(table.values(i))));
            }
            Table stored = direct.api()
                    .get_table_req(new GetTableRequest(table.database(), table.name()))
                    .getTable();
            stored.getSd().setLocation(location);
            direct.api().alter_table(table.database(), table.name(), stored);
        }
        String policy =
                "version: 1\nfreshness: {poll-interval: 200ms, sweep-interval: 1h, rules: {name: idle, tables: risk."
                        + table.name() + "}}";
        try (GuardProcess guard =
                GuardProcess.withPolicy(folder, metastore.port(), "-DHADOOP_USER_NAME=" + USER, policy)) {
            long start = System.nanoTime();
            await().atMost(Duration.ofMinutes(15)).until(() -> polls(guard) > 0);
            Report.progress(
                    String.format(Locale.ROOT, "the first sweep took %.0f s", (System.nanoTime() - start) / 1e9));
            await().atMost(Duration.ofMinutes(1)).until(() -> polls(guard) >= 20);
            List<Hdfs.Operation> before = hdfs.operations();
            long pollsBefore = polls(guard);
            await().atMost(Duration.ofMinutes(5)).until(() -> polls(guard) >= pollsBefore + POLLS);
            long polls = polls(guard) - pollsBefore;
            return hdfs.operations().stream()
                            .skip(before.size())
                            .filter(operation -> operation.user().equals(USER))
                            .count()
                    / (double) polls;
        }
    }

    private static long polls(GuardProcess guard) throws IOException {
        return scans(guard, "poll");
    }

    static long scans(GuardProcess guard, String kind) throws IOException {
        try (InputStream metrics =
                URI.create(guard.adminUrl() + "/metrics").toURL().openStream()) {
            return new String(metrics.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("hms_guard_scans_total{kind=\"" + kind + "\""))
                    .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .sum();
        }
    }
}
