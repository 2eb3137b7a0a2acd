package io.hmsguard.partition;

import static io.hmsguard.sandbox.SampleTable.day;
import static io.hmsguard.sandbox.SampleTable.desk;
import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Refusals.incidentIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.sandbox.Checkout;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Engine;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Browser;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real engines, through a guard in its own process, on tables of 1,200 partitions under a limit of 500. */
@Tag("engines")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class EnginesIT {
    private static final int LIMIT = 500;
    private static final String LIMITED = "max-partitions: " + LIMIT;

    private static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.";
    private static Metastore metastore;

    @TempDir
    Path folder;

    private Engine.Kind kind;
    private Engine engine;
    private AdminClient admin;

    private static SampleTable tableOf(Engine.Kind kind) {
        return new SampleTable("risk", "t_" + kind.name().toLowerCase(Locale.ROOT), 12, 100, 3);
    }

    private static SampleTable parquetTableOf(Engine.Kind kind) {
        return new SampleTable("risk", "p_" + kind.name().toLowerCase(Locale.ROOT), 6, 100, 3);
    }

    @BeforeAll
    static void start() throws Exception {
        SampleTable[] tables = Stream.concat(
                        Arrays.stream(Engine.Kind.values()).map(EnginesIT::tableOf),
                        Stream.of(Engine.Kind.SPARK_3, Engine.Kind.SPARK_4).map(EnginesIT::parquetTableOf))
                .toArray(SampleTable[]::new);
        metastore = Metastore.onDerby(HiveVersion.HIVE_4_0, tables);
        for (SampleTable table : tables) {
            for (String name : table.partitionNames()) {
                Files.createDirectories(metastore.warehouse().resolve("risk.db/" + table.name() + "/" + name));
            }
        }
    }

    @AfterAll
    static void stop() throws Exception {
        metastore.close();
    }

    @ParameterizedTest
    @EnumSource
    void scansAreRefusedAndEverythingElseWorks(Engine.Kind kind) throws Exception {
        this.kind = kind;
        String t = "risk." + tableOf(kind).name();
        List<String> scans = List.of(
                "select field_1, field_2, field_3 from " + t + " limit 200",
                "select count(*) from " + t,
                "select field_1 from " + t + " where day > ''");
        List<String> goodQueries = List.of(
                "select field_1 from %s where desk = '%s'".formatted(t, desk(1)),
                "select field_1 from %s where day >= '%s' and day <= '%s'".formatted(t, day(40), day(49)),
                "select field_1 from %s where day in ('%s', '%s')".formatted(t, day(3), day(45)),
                kind == Engine.Kind.TRINO
                        ? "select * from risk.\"" + tableOf(kind).name() + "$partitions\""
                        : "show partitions " + t);

        try (Tap tap = new Tap(metastore.port());
                GuardProcess guard =
                        GuardProcess.withPolicy(folder, tap.port(), "", policy("max-partitions: unlimited"));
                Engine started = new Engine(kind, guard.port())) {
            engine = started;
            admin = new AdminClient(guard.adminUrl());
            insert(t, "first", desk(1), day(3));
            insert(t, "second", desk(11), day(45));
            // The first whole listing after a write would be paced, so it is made while there is no limit.
            assertThat(engine.rows(scans.get(1))).containsExactly("2");
            List<List<String>> unlimited = rowsOf(goodQueries);
            assertThat(unlimited).map(List::size).containsExactly(1, 1, 2, 1200);

            setPolicy(LIMITED);
            List<String> incidents = new ArrayList<>();
            for (String scan : scans) {
                tap.forget();
                String error = engine.attempt(scan).error();
                String shown = error;
                if (kind == Engine.Kind.HIVE_4 && !scan.contains("where")) {
                    error = refusalThatHiveDropped(error, incidents.size() + 1);
                }
                assertThat(error).as(scan).contains("hms-guard: refused a scan of " + t, "more than 500 partitions");
                assertThat(tap.partitionsServed()).as("served for " + scan).isLessThanOrEqualTo(LIMIT * 12 / 10);
                incidents.add(incidentIn(error));
                assertPastingFinds(shown, incidentIn(error));

                assertThat(rowsOf(goodQueries)).as("straight after " + scan).isEqualTo(unlimited);
            }
            eventually(() -> assertThat(admin.incidents())
                    .map(it -> it.get("id").asText())
                    .containsExactlyInAnyOrderElementsOf(incidents));
            insert(t, "third", "new", day(3));
            assertThat(engine.rows(goodQueries.get(2))).containsExactlyInAnyOrder("first", "second", "third");

            if (kind == Engine.Kind.TRINO) {
                concurrentReadsPass(t);
            }

            setPolicy("max-partitions: 100, over-limit: pace");
            assertThat(engine.rows("select field_1 from " + t)).containsExactlyInAnyOrder("first", "second", "third");

            if (kind != Engine.Kind.TRINO) { // Trino retries each refused drop, which would add minutes.
                protectedTablesOutliveTheirDatabasesDrop();
            }

            setPolicy(LIMITED);
            engine.rows("drop table " + t);
            try (Client direct = Client.connect(metastore.port())) {
                assertThat(direct.api().get_all_tables("risk"))
                        .doesNotContain(tableOf(kind).name());
            }

            guard.child().kill();
            try (GuardProcess restarted = GuardProcess.start(folder, tap.port(), "")) {
                for (String id : incidents) {
                    assertThat(new AdminClient(restarted.adminUrl())
                                    .get("/incidents?q=" + id)
                                    .body())
                            .contains("href=\"/incidents/" + id, t);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SPARK_3", "SPARK_4"})
    void sparksHarmlessStatementsPassWithTheShippedSettings(Engine.Kind kind) throws Exception {
        String t = "risk." + parquetTableOf(kind).name();
        List<String> needSettings = List.of(
                "insert into %s partition (desk, day) select 'dynamic', 1.5, 2, '%s', '%s'"
                        .formatted(t, desk(1), day(3)),
                "select field_1 from %s where substr(day, 6, 5) = '01-04'".formatted(t));
        try (Rig rig = new Rig(metastore, LIMITED, "");
                Engine spark = new Engine(kind, rig.port())) {
            var direct = rig.direct().api();
            Table table = direct.get_table_req(
                            new GetTableRequest("risk", parquetTableOf(kind).name()))
                    .getTable();
            table.getSd().setInputFormat(PARQUET + "MapredParquetInputFormat");
            table.getSd().setOutputFormat(PARQUET + "MapredParquetOutputFormat");
            table.getSd().getSerdeInfo().setSerializationLib(PARQUET + "serde.ParquetHiveSerDe");
            direct.alter_table("risk", table.getTableName(), table);

            assertThat(spark.attempt("select max(day) from " + t).error()).contains("SHOW PARTITIONS");
            assertThat(spark.attempt("select field_1 from %s where day = date'%s'".formatted(t, day(3)))
                            .error())
                    .contains("give a value of the key's own type");
            List<String> refusals = new ArrayList<>();
            for (String statement : needSettings) {
                refusals.add(spark.attempt(statement).error());
            }
            Properties shipped = new Properties();
            shipped.load(
                    new StringReader(Files.readString(Checkout.root().resolve("deploy/spark/spark-defaults.conf"))));
            shipped.remove("spark.hadoop.hive.metastore.uris");
            for (String key : shipped.stringPropertyNames()) {
                String setting = key + "=" + shipped.getProperty(key);
                assertThat(refusals).allMatch(refusal -> refusal != null && refusal.contains(setting), setting);
                spark.rows("set " + setting);
            }
            spark.rows(needSettings.get(0));
            rig.clock.advance(StatementFilter.AFTER_A_WRITE);
            assertThat(spark.rows(needSettings.get(1))).containsExactly("dynamic");

            spark.rows("reset spark.sql.hive.convertInsertingPartitionedTable");
            spark.rows("set spark.sql.statistics.size.autoUpdate.enabled=true");
            String partition = "partition (desk = '%s', day = '%s')".formatted(desk(1), day(3));
            String read = "select field_1 from %s where day = '%s'".formatted(t, day(3));
            spark.rows("insert into %s %s values ('static', 1.5, 2)".formatted(t, partition));
            assertThat(spark.rows(read)).containsExactlyInAnyOrder("dynamic", "static");
            spark.rows("alter table %s drop %s".formatted(t, partition));
            assertThat(spark.rows(read)).isEmpty();
            eventually(() -> assertThat(rig.admin.incidents())
                    .anyMatch(it -> it.get("outcome").asText().equals("paced")));
        }
    }

    private void assertPastingFinds(String error, String incident) {
        Browser browser = Browser.shared();
        eventually(() -> assertThat(admin.get("/api/v1/incidents/" + incident).statusCode())
                .isEqualTo(200));
        browser.open(admin.url());
        browser.search(error);
        assertThat(browser.text("#list a.id")).as(error).isEqualTo(incident);
        browser.leave();
    }

    /** Three queries of 480 partitions each, in one statement so that they run at once, under one identity. */
    private void concurrentReadsPass(String table) throws IOException {
        String range = "select field_1 from %s where day >= '%s' and day <= '%s'";
        assertThat(engine.rows(Stream.of(0, 30, 60)
                        .map(first -> range.formatted(table, day(first), day(first + 39)))
                        .collect(Collectors.joining(" union all "))))
                .containsExactlyInAnyOrder("first", "third", "second");
    }

    /** The limit that docs/engines.md describes: Hive drops this error. The incident has it. */
    private String refusalThatHiveDropped(String error, int incidents) throws IOException {
        assertThat(error).contains("Maximum number of retry attempts 5 exhausted");
        JsonNode incident = admin.awaitIncidents(incidents).get(0);
        return "hms-guard: refused a scan of %s: %s [incident %s]"
                .formatted(
                        incident.get("table").asText(),
                        incident.get("reason").asText(),
                        incident.get("id").asText());
    }

    private List<List<String>> rowsOf(List<String> queries) throws IOException {
        List<List<String>> results = new ArrayList<>();
        for (String query : queries) {
            results.add(engine.rows(query).stream().sorted().toList());
        }
        return results;
    }

    private void insert(String table, String value, String desk, String day) throws IOException {
        engine.rows(
                kind == Engine.Kind.TRINO
                        ? "insert into %s values ('%s', 1.5, 2, '%s', '%s')".formatted(table, value, desk, day)
                        : "insert into %s partition (desk, day) select '%s', 1.5, 2, '%s', '%s'"
                                .formatted(table, value, desk, day));
    }

    private static String policy(String keys) {
        return "version: 1\npartitions: {" + keys + "}\n";
    }

    /** One pattern covers a whole database, and one only a table, which a single drop_database call does not name. */
    private void protectedTablesOutliveTheirDatabasesDrop() throws Exception {
        String suffix = kind.name().toLowerCase(Locale.ROOT);
        setPolicyText(
                "{version: 1, writes: {rules: [{name: production, tables: ['whole_*.*', '*.ledger'], deny: [drop, rename], message: Ask the platform team.}]}}");
        try (Client direct = Client.connect(metastore.port())) {
            for (String database : List.of("whole_" + suffix, "mixed_" + suffix)) {
                metastore.create(new SampleTable(database, "draft", 1, 1, 3));
                SampleTable ledger = new SampleTable(database, "ledger", 1, 1, 3);
                metastore.create(ledger);
                Path file = Files.createDirectories(metastore.warehouse().resolve(database + ".db/ledger"))
                        .resolve("data");
                Files.writeString(file, "rows");

                for (String statement : List.of(
                        "drop schema " + database + " cascade",
                        "drop table " + database + ".ledger",
                        "alter table %1$s.ledger rename to %1$s.old".formatted(database))) {
                    assertThat(engine.attempt(statement).error())
                            .as(statement)
                            .contains("hms-guard: refused", "rule \"production\" protects", "Ask the platform team.");
                }
                assertThat(direct.api().get_partition_names(database, "ledger", (short) -1))
                        .isEqualTo(ledger.partitionNames());
                assertThat(file).exists();
            }
            assertThat(direct.api().get_all_tables("whole_" + suffix)).containsExactlyInAnyOrder("draft", "ledger");
        }
    }

    private void setPolicy(String keys) throws Exception {
        setPolicyText(policy(keys));
    }

    private void setPolicyText(String text) throws Exception {
        String reloads = "policy_reloads_total{result=\"applied\"";
        double before = admin.metric(reloads);
        Files.writeString(folder.resolve("policy.yaml"), text);
        admin.awaitMetric(reloads, before + 1);
    }
}
