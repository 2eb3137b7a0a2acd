package io.hmsguard.cli;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.NOTE;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Engine;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.SharedHdfs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Spark, through a guard, on files that were written before there was a table. */
@Tag("engines")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class DatasetEnginesIT extends WithDataset {
    private static final String SELECT = "{'name':'select','type':'string'}";
    private static final String SCHEMA = record(ID, SELECT);

    private static final Map<String, String> KEYS = Map.of(
            "avro", "format: avro; schema: event.avsc",
            "parquet", "format: parquet; schema: event.avsc",
            "orc", "format: orc; columns: id bigint, select string",
            "text", "format: text; delimiter: \"\\t\"; columns: id bigint, `select` string");

    private static Rig rig;
    private static Engine spark;

    @BeforeAll
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    static void start() throws Exception {
        rig = new Rig("");
        spark = new Engine(Engine.Kind.SPARK_3, rig.port());
    }

    @AfterAll
    static void stop() throws IOException {
        try (Rig guard = rig;
                Engine engine = spark) {
            // Both close, also if one did not start.
        }
    }

    @BeforeEach
    void goThroughTheGuard() throws IOException {
        port = rig.port();
        Files.writeString(folder.resolve("event.avsc"), SCHEMA);
    }

    /** Puts the row {@code (id, "row ID")} in that folder. */
    private void writeRow(String format, String path, long id) throws IOException {
        Path place = Files.createDirectories(data.resolve(path));
        switch (format) {
            case "text" -> Files.writeString(place.resolve("part.tsv"), id + "\trow " + id + "\n");
            case "avro" -> {
                Schema schema = new Schema.Parser().parse(SCHEMA);
                try (DataFileWriter<GenericRecord> file =
                        new DataFileWriter<>(new GenericDatumWriter<GenericRecord>(schema))) {
                    file.create(schema, place.resolve("part.avro").toFile())
                            .append(new GenericRecordBuilder(schema)
                                    .set("id", id)
                                    .set("select", "row " + id)
                                    .build());
                }
            }
            default ->
                spark.rows("insert overwrite directory 'file:%s' using %s select %dL as id, 'row %d' as `select`"
                        .formatted(place, format, id, id));
        }
    }

    /** Gives the table's full name. */
    private String applyTo(String format, String subfolder, String keys) throws IOException {
        String table = format + "_" + subfolder;
        assertThat(succeeded(run("apply", declare(table, "file:" + data.resolve(subfolder), keys)))
                        .out())
                .doesNotContain("will miss", "subfolders");
        spark.rows("refresh table " + DB + "." + table);
        return DB + "." + table;
    }

    @ParameterizedTest
    @ValueSource(strings = {"avro", "parquet", "orc", "text"})
    void readsAnUnpartitionedDataset(String format) throws Exception {
        writeRow(format, "flat", 1);

        assertThat(spark.rows("select * from " + applyTo(format, "flat", KEYS.get(format))))
                .containsExactly("1\trow 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"avro", "parquet", "orc", "text"})
    void readsAPartitionedDatasetBeforeAndAfterItGainsAColumn(String format) throws Exception {
        writeRow(format, "keyed/from=a%2Fb/date=2026-03-01", 1);
        writeRow(format, "keyed/from=c/date=2026-03-02", 2);
        String keys = KEYS.get(format) + "; partition-by: [from string, date date]";
        String table = applyTo(format, "keyed", keys);

        assertThat(spark.rows("select * from " + table))
                .containsExactlyInAnyOrder("1\trow 1\ta/b\t2026-03-01", "2\trow 2\tc\t2026-03-02");
        assertThat(spark.rows("select id from " + table + " where `from` = 'a/b'"))
                .containsExactly("1");

        Files.writeString(folder.resolve("event.avsc"), record(ID, SELECT, NOTE));
        applyTo(format, "keyed", keys.replace(" string; partition-by", " string, note string; partition-by"));
        spark.rows(
                "insert into " + table + " partition (`from` = 'c', `date` = '2026-03-03') values (3, 'row 3', 'new')");

        assertThat(spark.rows("select id, note from " + table))
                .containsExactlyInAnyOrder("1\tnull", "2\tnull", "3\tnew");
    }

    @ParameterizedTest
    @ValueSource(strings = {"avro", "parquet", "orc", "text"})
    void readsATimePartitionedDatasetInEachSpelling(String format) throws Exception {
        writeRow(format, "timed/year=2026/month=03/day=01/hour=07/minute=05", 1);
        writeRow(format, "timed/2026/03/01/08/00", 2);
        writeRow(format, "timed/2026-12-31/07-59.1798703940000", 3);
        String table = applyTo(format, "timed", KEYS.get(format) + "; partition-by: time");

        assertThat(spark.rows("select * from " + table))
                .containsExactlyInAnyOrder(
                        "1\trow 1\t2026\t3\t1\t7\t5", "2\trow 2\t2026\t3\t1\t8\t0", "3\trow 3\t2026\t12\t31\t7\t59");
        assertThat(spark.rows("select id from " + table + " where month = 3 and hour = 7"))
                .containsExactly("1");
    }

    @Test
    void aNewColumnIsReadInOldPartitions() throws Exception {
        writeRow("text", "late/day=1", 1);
        String keys = KEYS.get("text") + ", note string; partition-by: day int";
        applyTo("text", "late", keys.replace(", note string", ""));
        Files.writeString(data.resolve("late/day=1/later.tsv"), "2\trow 2\tnew\n");
        Path file = declare("text_late", "file:" + data.resolve("late"), keys);

        assertThat(succeeded(run("apply", file)).out()).contains("give the partitions the table's columns");

        assertThat(spark.rows("select id, note from " + applyTo("text", "late", keys)))
                .containsExactlyInAnyOrder("1\tnull", "2\tnew");
    }

    @Test
    void readsQuotedCsvThroughAnExplicitSerdeAndATemplate() throws Exception {
        Files.writeString(Files.createDirectories(data.resolve("quoted/eu-03")).resolve("part.csv"), "1;\"a;b\"\n");

        String table = applyTo("csv", "quoted", """
                serde: org.apache.hadoop.hive.serde2.OpenCSVSerde
                input-format: org.apache.hadoop.mapred.TextInputFormat
                output-format: org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat
                serde-properties: {separatorChar: ";"}
                columns: id string, order string
                partition-by: [region string, month int]
                path-template: "{region}-{month}"
                """);

        assertThat(spark.rows("select * from " + table)).containsExactly("1\ta;b\teu\t3");
    }

    @Test
    void readsADatasetOnHdfs() throws Exception {
        writeRow("avro", "day=1", 1);
        String location = SharedHdfs.get().url(SharedHdfs.newFolder());
        SharedHdfs.files().copyFromLocalFile(SharedHdfs.at("file:" + data), SharedHdfs.at(location));
        Path file = declare(TABLE, location, KEYS.get("avro") + "; partition-by: day int");

        succeeded(run("apply", file));

        assertThat(succeeded(run("apply", file)).out()).isEqualTo("Nothing to change.\n");
        assertThat(spark.rows("select * from " + DB + "." + TABLE)).containsExactly("1\trow 1\t1");
    }
}
