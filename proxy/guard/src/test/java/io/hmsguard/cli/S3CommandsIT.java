package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.NOTE;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.SeaweedFS;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import io.hmsguard.testing.ScriptedS3;
import io.hmsguard.testing.SharedS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands and the schema cache against a real S3 store, and when it cannot be used. */
class S3CommandsIT {
    enum SetUpMistake {
        WRONG_SECRET("the S3 store refused the credentials", "Check fs.s3a.access.key and fs.s3a.secret.key"),
        WRONG_KEY("the S3 store refused the credentials", "Check fs.s3a.access.key and fs.s3a.secret.key"),
        MISSING_BUCKET("the S3 store has no bucket", "create the bucket"),
        UNREACHABLE("the S3 endpoint cannot be reached (Connect to 127.0.0.1:", "Check that the store is up");

        final String cause;
        final String remedy;

        SetUpMistake(String cause, String remedy) {
            this.cause = cause;
            this.remedy = remedy;
        }
    }

    @TempDir
    Path folder;

    private final Map<String, String> coreSite = SharedS3.get().hadoopSettings();
    private String root = SharedS3.newFolder();
    private ScriptedMetastore metastore;
    private int port;
    private String table;

    @BeforeEach
    void startMetastore() throws Exception {
        metastore = Metastores.scripted();
        port = metastore.port();
        SharedS3.write(root + "/schemas/1.avsc", V1);
    }

    @AfterEach
    void stopMetastore() throws IOException {
        metastore.close();
    }

    private void createTable() throws Exception {
        Table draft = AvroTables.draftIn(folder, URL_KEY, root + "/schemas/1.avsc");
        draft.getSd().setLocation(root + "/data");
        metastore.catalog.create_table(draft);
        table = draft.getTableName();
    }

    private Table stored() throws Exception {
        return metastore.catalog.table(DB, table);
    }

    private Invocation run(Object... words) throws IOException {
        Path settings = Files.writeString(
                Files.createTempFile(folder, "settings", ".yaml"),
                "metastore: {uris: '" + Loopback.uri(port) + "'}\n" + SharedS3.setting(coreSite));
        return Invocation.of(Stream.concat(Arrays.stream(words), Stream.of("--config", settings))
                .toArray());
    }

    private Invocation publish(String schema, Object... flags) throws IOException {
        Path file = Files.writeString(Files.createTempFile(folder, "next", ".avsc"), schema);
        return run(Stream.concat(Stream.of("schema", "publish", "--table", "risk." + table, file), Arrays.stream(flags))
                .toArray());
    }

    private Invocation applyDataset() throws IOException {
        Files.writeString(folder.resolve("event.avsc"), V1);
        return run(
                "dataset",
                "apply",
                Files.writeString(
                        folder.resolve("dataset.yaml"),
                        "{table: risk.declared, location: '" + root
                                + "/declared', format: avro, schema: event.avsc, partition-by: [h int]}"));
    }

    private List<String> schemaFiles() throws IOException {
        return Arrays.stream(SharedS3.files().listStatus(new org.apache.hadoop.fs.Path(root + "/schemas")))
                .map(file -> file.getPath().getName())
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void aMistakeGivesOneMessageEverywhereAndIsNeverAMissingFile(SetUpMistake mistake) throws Exception {
        switch (mistake) {
            case WRONG_SECRET -> coreSite.put("fs.s3a.secret.key", SeaweedFS.SECRET_KEY + "-mistyped");
            case WRONG_KEY -> coreSite.put("fs.s3a.access.key", "mistyped");
            case MISSING_BUCKET -> root = "s3a://pond/test";
            case UNREACHABLE -> coreSite.putAll(SeaweedFS.hadoopSettings(Loopback.freePort()));
        }
        createTable();
        List<String> shown = new ArrayList<>();
        long start = System.nanoTime();

        for (Invocation command : List.of(publish(V2), applyDataset())) {
            assertThat(command.status()).isEqualTo(2);
            assertThat(command.err()).hasLineCount(1).contains(root);
            shown.add(command.err());
        }
        Invocation doctor = run("doctor", "--tables", "risk." + table, "--json");
        assertThat(doctor.json().get("findings").findValuesAsText("kind"))
                .containsExactly("not-examined", "not-examined");
        doctor.json().get("findings").forEach(finding -> shown.add(finding.toString()));

        try (CapturedLog log = new CapturedLog();
                Rig rig = new Rig(metastore, "", SharedS3.setting(coreSite))) {
            rig.setPolicy("version: 1\nschemas: {roots: '" + root + "', inline: true}");
            assertThat(AvroTables.read(rig.api(), table).getParameters()).doesNotContainKey(LITERAL_KEY);
            for (int failures = 1; failures <= 3; failures++) {
                int count = failures;
                eventually(() -> {
                    rig.clock.advance(Duration.ofSeconds(count == 1 ? 0 : 10));
                    assertThat(rig.admin.metric("schema_checks_total{result=\"failed\""))
                            .isGreaterThanOrEqualTo(count);
                });
            }
            assertThat(log.lines()).filteredOn(line -> line.contains("s3a://")).hasSize(1);
            shown.add(log.text());
            shown.add(rig.admin.get("/schemas").body());
        }

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(45));
        assertThat(shown)
                .allSatisfy(text -> assertThat(text)
                        .contains(mistake.cause, mistake.remedy)
                        .doesNotContain("no such file", "does not exist", "Exception", SeaweedFS.SECRET_KEY));
    }

    @Test
    void publishersAtOnceLoseNothing() throws Exception {
        port = Metastores.hive4().port();
        table = AvroTables.withUrl(root + "/schemas/1.avsc");
        List<Callable<Invocation>> publishers = Stream.of("a", "b", "c", "d")
                .<Callable<Invocation>>map(
                        field -> () -> publish(record(ID, "{'name':'" + field + "','type':'int'}"), "--merge"))
                .toList();
        ExecutorService threads = Executors.newCachedThreadPool();

        for (Future<Invocation> publisher : threads.invokeAll(publishers)) {
            assertThat(publisher.get().status()).as(publisher.get().err()).isZero();
        }
        threads.shutdown();

        assertThat(schemaFiles()).containsExactly("1.avsc", "2.avsc", "3.avsc", "4.avsc", "5.avsc");
        assertThat(AvroTables.stored(table).getParameters()).containsEntry(URL_KEY, root + "/schemas/5.avsc");
        assertThat(AvroTables.stored(table).getSd().getCols())
                .extracting(FieldSchema::getName)
                .containsExactlyInAnyOrder("id", "a", "b", "c", "d");
    }

    @Test
    void aRefusedVersionIsHiddenAndItsNumberStaysTaken() throws Exception {
        createTable();
        try (Rig rig = new Rig(metastore, "", SharedS3.setting())) {
            rig.setPolicy("version: 1\nschemas: {roots: '" + root + "', compatibility: full}");
            port = rig.port();

            assertThat(publish(record(NOTE)).err()).contains("hms-guard: refused a schema");
            assertThat(publish(V2).out()).isEqualTo(root + "/schemas/3.avsc\n");
            assertThat(schemaFiles()).containsExactly(".refused.2.avsc", "1.avsc", "3.avsc");
        }
    }

    @Test
    void aReaderMayCheckButNotPublish() throws Exception {
        createTable();
        coreSite.put("fs.s3a.access.key", SeaweedFS.READER_ACCESS_KEY);

        assertThat(publish(V2, "--dry-run").status()).isZero();
        assertThat(publish(V2).err()).contains("cannot publish to " + root, "what the bucket allows them");
        assertThat(schemaFiles()).containsExactly("1.avsc");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "does not enforce conditional writes",
                "rejects conditional writes",
                "conditional.enabled is false"
            })
    void aStoreWithNoConditionalWritesGetsNoVersion(String cause) throws Exception {
        createTable();
        try (ScriptedS3 store = new ScriptedS3()) {
            String first = root.replace("s3a://lake/", "") + "/schemas/1.avsc";
            store.objects.put(first, V1);
            coreSite.putAll(SeaweedFS.hadoopSettings(store.port()));
            if (cause.startsWith("rejects")) {
                store.fail(
                        "NotImplemented",
                        request -> request.getRequestHeaders().containsKey("If-None-Match") ? 501 : 0);
            } else if (cause.endsWith("false")) {
                coreSite.put("fs.s3a.create.conditional.enabled", "false");
            }

            for (Invocation command : List.of(publish(V2), applyDataset())) {
                assertThat(command.status()).isEqualTo(2);
                assertThat(command.err()).contains(cause, "could overwrite another");
            }
            assertThat(store.objects.keySet())
                    .filteredOn(key -> !key.endsWith("/"))
                    .containsExactly(first);
            assertThat(stored().getParameters()).containsEntry(URL_KEY, root + "/schemas/1.avsc");
        }
    }

    @Test
    void datasetsAndDoctorReadEveryPageOfAListing() throws Exception {
        coreSite.put("fs.s3a.paging.maximum", "2");
        for (int hour = 0; hour < 7; hour++) {
            SharedS3.write(root + "/declared/h=" + hour + "/1.avro", "data");
        }
        SharedS3.write(root + "/declared/h=0_$folder$", "");

        Invocation apply = applyDataset();
        assertThat(apply.out() + apply.err()).contains("Registered 7 of 7").doesNotContain("$folder$");
        assertThat(run("doctor", "--tables", "risk.declared").status()).isZero();

        SharedS3.write(root + "/declared/h=9/1.avro", "data");
        assertThat(run("doctor", "--tables", "risk.declared").out())
                .contains("No partition is registered for 1 folder", root + "/declared/h=9");
    }
}
