package io.hmsguard.schema;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Splitter;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Engine;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The gate passes a change exactly if Hive 4 and Spark 3.5 then read old files as they did before. */
@Tag("engines")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class EvolutionEnginesIT {
    /** A table of one partition, whose rows were written with that schema file. */
    private record OldTable(String name, String url) {}

    private static final String FAILURE = "(the query fails)";
    private static final Map<String, OldTable> TABLES = new HashMap<>();
    private static final Map<List<String>, List<List<String>>> READ_BEFORE = new HashMap<>();

    @TempDir
    static Path root;

    private static Rig rig;
    private static ThriftHiveMetastore.Client direct;
    private static Engine hive;
    private static Engine spark;

    @BeforeAll
    static void start() throws Exception {
        rig = new Rig("");
        setRoots(root);
        direct = rig.direct().api();
        hive = new Engine(Engine.Kind.HIVE_4, rig.port());
        spark = new Engine(Engine.Kind.SPARK_3, rig.port());
    }

    @AfterAll
    static void stop() throws IOException {
        hive.close();
        spark.close();
        rig.close();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("io.hmsguard.schema.SampleChange#all")
    void theGateAgreesWithTheEngines(SampleChange change) throws Exception {
        OldTable table = tableOf(change.before());
        List<String> key = List.of(table.name, change.readBefore());
        if (!READ_BEFORE.containsKey(key)) {
            READ_BEFORE.put(key, read(table, change.readBefore()));
        }
        List<List<String>> before = READ_BEFORE.get(key);
        // Spark reads no table with a union of two types.
        assertThat(change.before().contains("[\"int\",\"string\"]") ? before.subList(0, 1) : before)
                .allSatisfy(values -> assertThat(values).hasSize(SampleRows.COUNT));
        String url = file(change.after());

        Throwable refusal = refusalOf(table, url);
        List<List<String>> after = readWith(table, url, change.readAfter());

        if (change.passes()) {
            assertThat(after).as("Hive's and Spark's values").isEqualTo(before);
            assertThat(refusal).isNull();
            return;
        }
        assertThat(refusal).hasMessageContainingAll("hms-guard: refused a schema", change.refusal());
        if (change.refusal().equals("Trino")) {
            assertThat(after).isEqualTo(before);
            assertOnlyTrinoMisreads(table, url);
        } else {
            assertThat(after).as("Hive's and Spark's values").isNotEqualTo(before);
        }
    }

    /** Hive and Spark take a decimal's scale from each file, and Trino does not. */
    private static void assertOnlyTrinoMisreads(OldTable table, String url) throws Exception {
        try (Engine trino = new Engine(Engine.Kind.TRINO, rig.port())) {
            String query = "select a from " + DB + "." + table.name;
            List<String> before = values(trino.attempt(query));
            AvroTables.setParameter(direct, table.name, URL_KEY, url);
            assertThat(values(trino.attempt(query))).hasSize(SampleRows.COUNT).isNotEqualTo(before);
            AvroTables.setParameter(direct, table.name, URL_KEY, table.url);
        }
    }

    @Test
    void theGateTakesExactlyTheUrlsThatTheEnginesOpen() throws Exception {
        OldTable table = tableOf(V1);
        try (SampleUrls urls = new SampleUrls(root, V2)) {
            setRoots(root, urls.site());
            for (Map.Entry<String, String> url : urls.withRefusals().entrySet()) {
                Throwable refusal = refusalOf(table, url.getKey());
                List<List<String>> notes = readWith(table, url.getKey(), "coalesce(note, 'none')");

                boolean passes = url.getValue().isEmpty();
                assertThat(notes).as(url.getKey()).containsOnly(passes ? List.of("none", "none") : List.of(FAILURE));
                assertThat(refusal == null).as(url.getKey()).isEqualTo(passes);
            }
        }
    }

    private static void setRoots(Object... roots) throws Exception {
        rig.setPolicy("version: 1\nschemas: {roots: " + List.of(roots) + ", compatibility: backward}");
    }

    /** Null if the gate lets the table have that URL. */
    private static @Nullable Throwable refusalOf(OldTable table, String url) throws Exception {
        try (Client client = rig.connect()) {
            Throwable refusal = catchThrowable(() -> AvroTables.setParameter(client.api(), table.name, URL_KEY, url));
            AvroTables.setParameter(direct, table.name, URL_KEY, table.url);
            return refusal;
        }
    }

    private static List<List<String>> readWith(OldTable table, String url, String expression) throws Exception {
        AvroTables.setParameter(direct, table.name, URL_KEY, url);
        List<List<String>> values = read(table, expression);
        AvroTables.setParameter(direct, table.name, URL_KEY, table.url);
        return values;
    }

    private static OldTable tableOf(String schema) throws Exception {
        if (!TABLES.containsKey(schema)) {
            String url = file(schema);
            String name = AvroTables.withUrl(url);
            Partition partition = new SampleTable(DB, name, 1, 1, 1)
                    .toPartition(List.of("a", "old"), Metastores.hive4().warehouse());
            direct.add_partition(partition);
            SampleRows.write(schema, Path.of(partition.getSd().getLocation().replace("file:", ""), "old.avro"));
            TABLES.put(schema, new OldTable(name, url));
        }
        return TABLES.get(schema);
    }

    private static String file(String schema) throws IOException {
        return "file:" + Files.writeString(Files.createTempFile(root, "", ".avsc"), schema);
    }

    /** Hive's values and Spark's. */
    private static List<List<String>> read(OldTable table, String expression) throws Exception {
        String name = DB + "." + table.name;
        String query = "select " + expression + ", t.* from " + name + " t";
        Future<Engine.Result> hives = rig.inBackground(() -> hive.attempt(query));
        spark.attempt("refresh table " + name);
        Engine.Result sparks = spark.attempt(query);
        return List.of(values(hives.get()), values(sparks));
    }

    private static List<String> values(Engine.Result result) {
        return result.error() != null
                ? List.of(FAILURE)
                : result.rows().stream()
                        .map(row -> Splitter.on('\t').splitToList(row).get(0))
                        .map(EvolutionEnginesIT::plain)
                        .toList();
    }

    /** A wider type spells the same number differently. */
    private static String plain(String value) {
        return value.matches("[\\d.]+(E\\d{1,2})?")
                ? new BigDecimal(value).stripTrailingZeros().toPlainString()
                : value;
    }
}
