package io.hmsguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Engine;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Hdfs;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import picocli.CommandLine.Command;

@Command(
        name = "schema",
        description = "How often Spark opens a schema file on HDFS for 1,200 partitions, with and without inlining.")
final class SchemaBenchmark implements Callable<Integer> {
    private static final SampleTable TABLE = new SampleTable("risk", "events", 12, 100, 1);
    private static final String FILE = "/schemas/1.avsc";
    private static final String SCHEMA =
            "{\"type\":\"record\",\"name\":\"Event\",\"fields\":[{\"name\":\"field_1\",\"type\":\"string\"}]}";
    private static final String GUARD_USER = "guard";
    private static final int ROWS = 4;

    private record Count(List<String> rows, long engineOpens, double seconds) {}

    @Override
    public Integer call() throws Exception {
        Report.progress("starting HDFS and a metastore");
        try (Hdfs hdfs = new Hdfs();
                Metastore metastore = Metastore.onDerby(HiveVersion.HIVE_4_0, TABLE);
                Scratch folder = Scratch.create("benchmark")) {
            prepare(hdfs, metastore);
            String policy = "version: 1\nschemas: {roots: '" + hdfs.url("/schemas") + "', recheck: 1s, inline: %s}";
            try (GuardProcess guard = GuardProcess.withPolicy(
                            folder.path(),
                            metastore.port(),
                            "-DHADOOP_USER_NAME=" + GUARD_USER,
                            policy.formatted(false));
                    Engine spark = new Engine(Engine.Kind.SPARK_3, guard.port())) {
                for (int i = 0; i < ROWS; i++) {
                    spark.rows("insert into risk.events partition (desk = '%s', day = '%s') values ('row')"
                            .formatted(SampleTable.desk(i), SampleTable.day(i)));
                }
                count(spark, hdfs, "warming up");
                Count plain = count(spark, hdfs, "counting without inlining");
                Files.writeString(folder.path().resolve("policy.yaml"), policy.formatted(true));
                await().until(() -> guard.child().log().contains("Reloaded the policy"));
                Count inlined = count(spark, hdfs, "counting with inlining");
                return report(plain, inlined, Collections.frequency(hdfs.openersOf(FILE), GUARD_USER));
            }
        }
    }

    private static void prepare(Hdfs hdfs, Metastore metastore) throws Exception {

        try (FileSystem files = HdfsClient.open(hdfs);
                OutputStream out = files.create(new org.apache.hadoop.fs.Path(FILE))) {
            out.write(SCHEMA.getBytes(UTF_8));
        }
        for (String name : TABLE.partitionNames()) {
            Files.createDirectories(metastore.warehouse().resolve("risk.db/events/" + name));
        }
        try (Client direct = Client.connect(metastore.port())) {
            Table table = direct.api()
                    .get_table_req(new GetTableRequest(TABLE.database(), TABLE.name()))
                    .getTable();
            table.putToParameters("avro.schema.url", hdfs.url(FILE));
            direct.api().alter_table(TABLE.database(), TABLE.name(), table);
        }
    }

    private static Count count(Engine spark, Hdfs hdfs, String step) throws IOException {
        Report.progress(step);
        int before = hdfs.openersOf(FILE).size();
        long start = System.nanoTime();
        List<String> rows = spark.rows("select count(*) from risk.events");
        double seconds = (System.nanoTime() - start) / 1e9;
        return new Count(
                rows,
                hdfs.openersOf(FILE).stream()
                        .skip(before)
                        .filter(user -> !user.equals(GUARD_USER))
                        .count(),
                seconds);
    }

    private static int report(Count plain, Count inlined, int guardOpens) {
        Report report = new Report();
        report.line("without inlining: count %s, %d opens, %.1f s", plain.rows, plain.engineOpens, plain.seconds);
        report.line("with inlining:    count %s, %d opens, %.1f s", inlined.rows, inlined.engineOpens, inlined.seconds);
        report.atLeast("opens without inlining", (double) plain.engineOpens, TABLE.partitions());
        report.atMost("opens with inlining", (double) inlined.engineOpens, 0);
        report.holds(
                "the same rows", plain.rows.equals(List.of(Integer.toString(ROWS))) && plain.rows.equals(inlined.rows));
        report.holds("the guard read it once (" + guardOpens + ")", guardOpens == 1);
        return report.exitStatus();
    }
}
