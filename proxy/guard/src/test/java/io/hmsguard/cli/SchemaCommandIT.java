package io.hmsguard.cli;

import static io.hmsguard.testing.AvroTables.draft;
import static io.hmsguard.testing.AvroTables.setParameter;
import static io.hmsguard.testing.AvroTables.store;
import static io.hmsguard.testing.AvroTables.stored;
import static io.hmsguard.testing.AvroTables.withUrl;
import static io.hmsguard.testing.Schemas.BREAKING;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.NOTE;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.SharedHdfs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaCommandIT {
    @TempDir
    Path folder;

    private Path schemas;
    private String table;
    private int port;

    @BeforeEach
    void createTable() throws Exception {
        schemas = Files.createDirectory(folder.resolve("schemas"));
        table = withUrl("file:" + Files.writeString(schemas.resolve("1.avsc"), V1));
        port = Metastores.hive4().port();
    }

    private Invocation run(String command, String schema, Object... flags) throws IOException {
        Path file = Files.writeString(Files.createTempFile(folder, "next", ".avsc"), schema);
        return Invocation.of(Stream.concat(
                        Stream.of(
                                "schema", command, "--metastore", Loopback.uri(port), "--table", "risk." + table, file),
                        Arrays.stream(flags))
                .toArray());
    }

    private String url(int number) {
        return "file:" + schemas.resolve(number + ".avsc");
    }

    private List<String> storedColumns() throws Exception {
        return stored(table).getSd().getCols().stream()
                .map(FieldSchema::getName)
                .toList();
    }

    @Test
    void checkSaysNoWithTheReasonAndWarnsOfWhatOnlySomeReadersMind() throws Exception {
        Invocation no = run("check", BREAKING);
        Invocation risky = run(
                "check",
                record(
                        "{'name':'tags','type':{'type':'array','items':'string'},'default':[]}",
                        "{'name':'kind','type':{'type':'enum','name':'K','symbols':['A']},'default':'A'}",
                        ID));
        Invocation union = run("check", record(ID, "{'name':'either','type':['null','int','string'],'default':null}"));

        assertThat(no.status()).isOne();
        assertThat(no.out()).contains("+ price double", "Field \"price\" is new and has no default", "is not a safe");
        assertThat(risky.status()).isZero();
        assertThat(risky.out()).contains("\"tags\" is a complex type", "\"kind\" is an enum", "Columns are moved (id)");
        assertThat(union.status()).isOne();
        assertThat(union.out()).contains("\"either\" is a union", "Spark cannot read the table");
        assertThat(run("check", record(NOTE), "--json").json().get("warnings").toString())
                .contains("is removed");
        assertThat(run("check", "{").status()).isOne();
    }

    @Test
    void publishWritesTheNextFileRepointsTheTableAndThenChangesNothing() throws Exception {
        assertThat(run("publish", V2, "--dry-run").out()).contains("+ note string", url(2));
        assertThat(schemas.toFile().list()).containsExactly("1.avsc");

        assertThat(run("publish", V2).out()).isEqualTo(url(2) + "\n");
        Table published = stored(table);
        assertThat(published.getParameters()).containsEntry(URL_KEY, url(2));
        assertThat(storedColumns()).containsExactly("id", "note");

        assertThat(run("publish", V2, "--json").json().get("status").asText()).isEqualTo("unchanged");
        assertThat(run("publish", V1).out()).isEqualTo(url(1) + "\n");
        assertThat(run("publish", V1, "--merge").out()).isEqualTo(url(2) + "\n");
        assertThat(stored(table)).isEqualTo(published);
        assertThat(schemas.toFile().list()).containsExactlyInAnyOrder("1.avsc", "2.avsc");
    }

    @Test
    void itChecksAgainstAllEarlierVersionsAndMergeMakesAFieldSafe() throws Exception {
        run("publish", V2);
        assertThat(run("publish", record(ID, "{'name':'x','type':'int','default':0}"))
                        .err())
                .contains("\"note\" is removed");

        Invocation retyped = run("publish", record(ID, "{'name':'note','type':'int','default':0}"));
        assertThat(retyped.status()).isOne();
        assertThat(retyped.err()).contains("files written with 2.avsc cannot be read");
        assertThat(run("publish", BREAKING, "--merge").out()).isEqualTo(url(4) + "\n");
        assertThat(storedColumns()).containsExactly("id", "x", "price");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void publishersAtOnceLoseNothing(boolean onHdfs) throws Exception {
        if (onHdfs) {
            String first = SharedHdfs.newFolder() + "/event.avsc";
            SharedHdfs.write(first, V1);
            table = withUrl(SharedHdfs.get().url(first));
        }
        List<Callable<Invocation>> publishers = Stream.of("a", "b", "c", "d")
                .<Callable<Invocation>>map(
                        field -> () -> run("publish", record(ID, "{'name':'" + field + "','type':'int'}"), "--merge"))
                .toList();
        ExecutorService threads = Executors.newCachedThreadPool();

        for (Future<Invocation> publisher : threads.invokeAll(publishers)) {
            assertThat(publisher.get().status()).as(publisher.get().err()).isZero();
        }
        threads.shutdown();

        assertThat(stored(table).getParameters().get(URL_KEY)).endsWith("/5.avsc");
        assertThat(storedColumns()).containsExactlyInAnyOrder("id", "a", "b", "c", "d");
    }

    @Test
    void aPublisherThatDiedIsFinishedAndNotOverruled() throws Exception {
        Files.writeString(schemas.resolve("2.avsc"), V2);
        Files.createFile(schemas.resolve(".publishing.dead"));

        assertThat(run("publish", record(ID, "{'name':'x','type':'int','default':0}"))
                        .err())
                .contains("with column \"note\"", "Use --merge");
        assertThat(run("publish", V2).out()).isEqualTo(url(2) + "\n");
        assertThat(storedColumns()).containsExactly("id", "note");
    }

    @Test
    void aTableThatWasPointedElsewhereByHandIsBuiltOnAsItIs() throws Exception {
        run("publish", V2);
        try (Client direct = Client.connect(port)) {
            setParameter(direct.api(), table, URL_KEY, url(1));
            assertThat(run("publish", V1, "--merge").out())
                    .as("a rollback stands")
                    .isEqualTo(url(1) + "\n");

            setParameter(
                    direct.api(),
                    table,
                    URL_KEY,
                    "file:"
                            + Files.writeString(
                                    schemas.resolve("hotfix.avsc"),
                                    record(ID, "{'name':'x','type':'int','default':0}")));
        }

        assertThat(run("publish", BREAKING, "--merge").out()).isEqualTo(url(3) + "\n");
        assertThat(storedColumns()).containsExactly("id", "x", "price");
    }

    @Test
    void throughAGuardItStoresNoLiteralAndARefusalLeavesNoFile() throws Exception {
        try (Rig rig = new Rig("")) {
            rig.setPolicy("version: 1\nschemas: {roots: '" + schemas + "', inline: true, compatibility: full}");
            port = rig.port();

            assertThat(run("publish", V2).status()).isZero();
            assertThat(stored(table).getParameters()).doesNotContainKey(LITERAL_KEY);
            assertThat(run("publish", record(NOTE)).err()).contains("hms-guard: refused a schema");
            assertThat(schemas.resolve("3.avsc")).doesNotExist();
            assertThat(run("publish", BREAKING, "--merge").out()).isEqualTo(url(4) + "\n");
        }
    }

    @Test
    void aTableThatCannotBePublishedToIsExplained() throws Exception {
        table = store(draft(LITERAL_KEY, V1));
        assertThat(run("check", BREAKING).out()).contains("the table's literal");
        assertThat(run("publish", V2))
                .returns(2, Invocation::status)
                .extracting(Invocation::err)
                .asString()
                .contains("does not take its schema from a URL");

        table = "missing";
        assertThat(run("check", V2).err()).contains("cannot read risk.missing");
    }
}
