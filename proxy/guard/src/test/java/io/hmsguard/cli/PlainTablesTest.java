package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Freshness, {@code dataset} and {@code doctor} agree on which tables are plain folders of files. */
class PlainTablesTest {
    private static final String HUDI = "org.apache.hudi.hadoop.HoodieParquetInputFormat";

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore();

    @TempDir
    Path folder;

    PlainTablesTest() throws Exception {}

    private Invocation dataset(String command, String keys) throws Exception {
        Path file = Files.writeString(
                folder.resolve("dataset.yaml"),
                "{table: risk.t, location: 'file:%s/t', columns: id bigint, existing: possess, %s}"
                        .formatted(folder, keys));
        return Invocation.of("dataset", command, "--dry-run", "--metastore", Loopback.uri(metastore.port()), file);
    }

    @ParameterizedTest
    @CsvSource({
        "owner.team, shop, true",
        "spark.sql.sources.provider, parquet, true",
        "transactional, false, true",
        "transactional, TRUE, false",
        "spark.sql.sources.provider, delta, false",
        "spark.sql.sources.provider, org.apache.hudi, false",
        "spark.sql.sources.provider, iceberg, false",
        "table_type, DELTA, false",
        "table_type, hudi, false",
        "table_type, ICEBERG, false",
        "table_type, PAIMON, false",
        "metadata_location, file:/t/metadata/1.json, false",
        "storage_handler, org.apache.hadoop.hive.kudu.KuduStorageHandler, false",
        "input format, " + HUDI + ", false",
        "type, VIRTUAL_VIEW, false",
        "type, MATERIALIZED_VIEW, false"
    })
    void allThreeJudgeATableAlike(String key, String value, boolean plain) throws Exception {
        Table table = HourlyTable.draft("risk", "t", "file:" + folder + "/t", "");
        table.setPartitionKeys(List.of());
        switch (key) {
            case "input format" -> table.getSd().setInputFormat(value);
            case "type" -> table.setTableType(value);
            default -> table.putToParameters(key, value);
        }
        metastore.catalog.create_table(table);
        Path file = Files.writeString(Files.createDirectory(folder.resolve("t")).resolve("1.avro.tmp"), "data");

        Invocation doctor = Invocation.of("doctor", "--metastore", Loopback.uri(metastore.port()));
        assertThat(doctor.out().contains("[files-in-use]")).as(doctor.out()).isEqualTo(plain);
        Invocation dataset = dataset("apply", "format: text");
        assertThat((dataset.out() + dataset.err()).contains("not a plain folder of files"))
                .as(dataset.toString())
                .isEqualTo(!plain);
        try (Rig rig = new Rig(metastore, "", "")) {
            rig.setPolicy("version: 1\nfreshness: {rules: {name: all, tables: 'risk.*'}}");
            rig.admin.awaitMetric("watched_tables", 1);
            String push = "{\"paths\": [\"" + file.resolveSibling("2.avro") + "\"]}";
            eventually(() -> assertThat(rig.admin.post("/api/v1/rolls", push).statusCode())
                    .isEqualTo(200));
            assertThat(rig.admin.post("/api/v1/rolls", push).body()).contains("\"accepted\":" + (plain ? 1 : 0));
        }
    }

    @Test
    void aDatasetDoesNotCreateATableThatItWouldRefuseAfterwards() throws Exception {
        Invocation run = dataset("apply", "serde: a.SerDe, input-format: " + HUDI + ", output-format: a.Output");

        assertThat(run.status()).as(run.toString()).isOne();
        assertThat(run.out() + run.err()).contains("not a plain folder of files");
    }
}
