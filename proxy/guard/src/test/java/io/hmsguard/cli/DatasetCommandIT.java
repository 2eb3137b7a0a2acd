package io.hmsguard.cli;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.BREAKING;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.hive.metastore.api.Catalog;
import org.apache.hadoop.hive.metastore.api.CreateCatalogRequest;
import org.apache.hadoop.hive.metastore.api.DropCatalogRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DatasetCommandIT extends DatasetContract {
    /** The answer is given when the question has been asked. */
    private Invocation answering(String command, Callable<String> person) throws IOException {
        InputStream keyboard = System.in;
        System.setIn(new InputStream() {
            private InputStream typed;

            @Override
            public int read() throws IOException {
                try {
                    typed = typed != null
                            ? typed
                            : new ByteArrayInputStream(person.call().getBytes(UTF_8));
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
                return typed.read();
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return super.read(buffer, offset, length);
            }
        });
        try {
            return run(command, BY_DAY);
        } finally {
            System.setIn(keyboard);
        }
    }

    @Test
    void removalAsksFirstAndLooksAgainAfterTheAnswer() throws Exception {
        writeFiles("day=1/f");
        apply(BY_DAY);

        Invocation declined = answering("truncate", () -> "\n");
        Invocation unattended = answering("drop", () -> "");
        Invocation dry = succeeded(run("drop", BY_DAY, "--dry-run", "--json"));
        Invocation overtaken = answering("drop", () -> {
            alter(table -> table.putToParameters("external.table.purge", "true"));
            return "y\n";
        });

        assertRefused(declined, "Nothing was changed");
        assertThat(declined.err()).contains("Really drop 1 partition of declared.purchases, and keep the files? [y/N]");
        assertThat(unattended.status()).isEqualTo(2);
        assertThat(unattended.err()).contains("Pass --yes");
        assertThat(dry.json().get("status").asText()).isEqualTo("would-change");
        assertRefused(overtaken, "marked for purging");
        assertThat(partitions()).hasSize(1);

        alter(table -> table.getParameters().remove("external.table.purge"));
        succeeded(answering("drop", () -> "Yes\r\n"));
        assertThat(api.get_all_tables(DB)).isEmpty();
    }

    @Test
    void aTimestampKeyIsAcceptedWithAWarningAboutImpala() throws Exception {
        assertThat(apply("format: orc; columns: id bigint; partition-by: [taken timestamp]")
                        .toString())
                .contains("Impala cannot load a table with a timestamp");
    }

    @Test
    void whatWouldMisreadTheFilesOrNeedThemDeletedIsRefused() throws Exception {
        String text = "format: text; columns: a int, b int; delimiter: ','";
        writeFiles("f", "day=1/f");
        assertThat(apply(text + "; serde-properties: {escape.delim: x}").out()).contains("has subfolders", "day=1/");
        Table copy = stored();
        copy.setTableName("copy");
        copy.unsetId();
        api.create_table(copy);

        assertRefused(run("apply", text.replace("','", "';'")), "another delimiter", "escape.delim differs");
        assertRefused(
                run("apply", BY_DAY),
                "has no partition keys",
                "LazySimpleSerDe",
                "drop the dataset and apply it again");
        assertRefused(run("truncate", text, "--yes"), "only deleting its files would empty it");
        assertRefused(run("drop", declare(TABLE, "file:" + folder, text), "--yes"), "is at file://" + data);
        assertRefused(run("apply", declare("other", "file:" + data + "/f", text)), "is a file");
        assertRefused(run("drop", declare("copy", "file:" + data, text), "--yes"), "did not create it");
        alter(table -> table.putToParameters("metadata_location", "file:/metadata.json"));
        assertRefused(run("drop", text, "--yes"), "not a plain folder of files");
        assertThat(api.get_all_tables(DB)).containsExactlyInAnyOrder(TABLE, "copy");
    }

    @Test
    void dataThatNoPartitionCoversIsNamed() throws Exception {
        writeFiles(
                "2026/03/01/07/05/f",
                "2026-03-01/07-05.1/f",
                "2026/13/01/07/05/f",
                "2026/\033[31m",
                "_temporary/f",
                "_SUCCESS");

        JsonNode report = apply("format: orc; columns: id int; partition-by: time", "--json")
                .json();

        assertThat(partitions()).containsExactly("year=2026/month=3/day=1/hour=7/minute=5");
        assertThat(report.get("steps").findValuesAsText("done")).containsExactly("true", "true", "true");
        assertThat(report.get("warnings").get(0).asText())
                .contains("Queries will miss", "2026/13/01/07/05/")
                .doesNotContain("_");
        assertThat(report.get("warnings").get(1).asText()).contains("the same values as another: 2026-03-01/07-05.1/");
        assertThat(apply("format: orc; columns: id int; partition-by: time").out())
                .contains("2026/?[31m");
    }

    @Test
    @Tag("engines")
    void aFolderThatTheMetastoreRefusesHoldsUpNoOther() throws Exception {
        String value = "x".repeat(200);
        String tooLong = "a=%s/b=%s/c=%s/d=%s/f".formatted(value, value, value, value);
        writeFiles(tooLong, "a=z/b=z/c=z/d=z/f");

        Invocation run =
                run("apply", "format: orc; columns: id int; partition-by: a string, b string, c string, d string");

        assertRefused(run, "would not register a=xxx", "2 of 3 steps done");
        assertThat(partitions()).containsExactly("a=z/b=z/c=z/d=z");
    }

    @Test
    void aPossessedLiteralIsCheckedAndGivesWayToAFile() throws Exception {
        apply(AVRO.replace("schema: event.avsc", "columns: id bigint"));
        alter(table -> {
            table.getParameters().remove("hms-guard.dataset");
            table.getSd().getSerdeInfo().putToParameters(LITERAL_KEY, V1);
        });
        String keys = AVRO + "; existing: possess";

        writeSchema(V1);
        assertThat(apply(keys).out()).isEqualTo("Nothing to change.\n");
        writeSchema(BREAKING);
        assertRefused(run("apply", keys), "the table's literal cannot be read");
        writeSchema(V2);
        apply(keys);

        assertThat(stored().toString())
                .contains(URL_KEY + "=file:" + data + "/.schemas/1.avsc")
                .doesNotContain(LITERAL_KEY);
        assertThat(columns()).containsExactly("id bigint", "note string");
    }

    @Test
    @Tag("engines")
    void itWorksThroughAGuardThatInlinesAndHasALowLimit() throws Exception {
        Path schemas = folder.resolve("schemas");
        String keys = AVRO + "; schema-folder: file:" + schemas;
        writeFiles("day=1/f", "day=2/f", "day=3/f");
        writeSchema(V1);
        try (Rig rig = new Rig("")) {
            rig.setPolicy(
                    "{version: 1, partitions: {max-partitions: 2}, schemas: {roots: 'file:%s', inline: true, compatibility: backward}}"
                            .formatted(schemas));
            port = rig.port();
            apply(keys);
            assertThatThrownBy(() -> rig.api().get_partitions(DB, TABLE, Metastores.ALL))
                    .hasMessageContaining("hms-guard: refused");
            assertThat(rig.api()
                            .get_table_req(new GetTableRequest(DB, TABLE))
                            .getTable()
                            .getParameters())
                    .containsKey(LITERAL_KEY);

            writeSchema(V2);
            writeFiles("day=4/f");
            apply(keys + "; properties: {a: b}");
            assertThat(partitions()).hasSize(4);
            assertThat(stored().toString()).contains("schemas/2.avsc").doesNotContain(LITERAL_KEY);

            writeSchema(BREAKING);
            assertRefused(run("apply", keys, "--compatibility", "none"), "hms-guard: refused a schema");
            succeeded(run("truncate", keys, "--yes"));
            assertThat(partitions()).isEmpty();
            succeeded(run("drop", keys, "--yes"));
            assertThat(api.get_all_tables(DB)).isEmpty();
        }
    }

    @Test
    @Tag("engines")
    void manyPartitionsGoInBatchesAndAnInterruptedRunIsFinishedByTheNext() throws Exception {
        for (int day = 0; day < 250; day++) {
            writeFiles("day=" + day + "/f");
        }
        try (Rig rig = new Rig("max-partitions: 10")) {
            port = rig.port();
            rig.tap.inject((call, metastore) -> {
                if (call.method().equals("add_partitions_req") && calls(rig, call.method()) == 2) {
                    throw new IOException("the connection breaks");
                }
                return metastore.call(call.request());
            });

            Invocation broken = run("apply", BY_DAY);
            assertThat(broken.status()).isEqualTo(2);
            assertThat(broken.err()).contains("Run this again to finish");
            assertThat(partitions()).hasSize(100);
            assertThat(apply(BY_DAY).err()).contains("Registered 150 of 150");
            assertThat(partitions()).hasSize(250);

            succeeded(run("drop", BY_DAY, "--yes"));
            assertThat(List.of(calls(rig, "add_partitions_req"), calls(rig, "drop_partitions_req")))
                    .containsExactly(4L, 3L);
            assertThat(rig.tap.partitionsServed()).isZero();
            assertThat(files()).hasSize(250);
        }
    }

    @Test
    @Tag("engines")
    void aDatasetStaysInItsCatalog() throws Exception {
        String database = "@lake#" + DB;
        writeFiles("day=1/f");
        Path file = declare(TABLE, "file:" + data, BY_DAY);
        Files.writeString(file, Files.readString(file).replace("table: ", "table: lake."));
        api.create_catalog(new CreateCatalogRequest(new Catalog("lake", "file:" + folder.resolve("lake"))));
        try {
            succeeded(run("apply", file));
            assertThat(api.get_all_databases()).doesNotContain(DB);
            assertThat(api.get_partition_names(database, TABLE, Metastores.ALL)).containsExactly("day=1");
            assertThat(succeeded(run("apply", file)).out()).isEqualTo("Nothing to change.\n");
            succeeded(run("truncate", file, "--yes"));
            assertThat(api.get_partition_names(database, TABLE, Metastores.ALL)).isEmpty();
            succeeded(run("drop", file, "--yes"));
            assertThat(api.get_all_tables(database)).isEmpty();
        } finally {
            api.drop_database(database, false, true);
            api.drop_catalog(new DropCatalogRequest("lake"));
        }
    }

    private static long calls(Rig rig, String method) {
        return rig.upstreamMethods().stream().filter(method::equals).count();
    }

    @Test
    void checkKnowsADatasetFile() throws Exception {
        Path file = declare(TABLE, "/data", AVRO);
        assertRefused(Invocation.of("check", file), "purchases.yaml:4: schema: cannot read");

        Files.writeString(folder.resolve("event.avsc"), V1);
        assertThat(succeeded(Invocation.of("check", file)).out()).isEqualTo(file + ": ok\n");
    }
}
