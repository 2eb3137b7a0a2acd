package io.hmsguard.cli;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.BREAKING;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.NOTE;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.record;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Loopback;
import io.hmsguard.schema.SampleChange;
import io.hmsguard.testing.GatedTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every way to a next schema gives the verdicts that {@code EvolutionEnginesIT} holds against real engines. */
class SchemaVerdictsTest {
    private static GatedTables tables;

    @BeforeAll
    static void start() throws Exception {
        tables = new GatedTables("compatibility: backward");
    }

    @AfterAll
    static void stop() throws Exception {
        tables.close();
    }

    /** Straight to the metastore, so that the verdict is the command's own. */
    private static Invocation run(Object... words) {
        return Invocation.of(
                Stream.concat(Arrays.stream(words), Stream.of("--metastore", Loopback.uri(tables.metastore.port())))
                        .toArray());
    }

    private static Invocation schema(String command, String table, String next) throws Exception {
        return run("schema", command, "--table", DB + "." + table, tables.file(next));
    }

    private static Invocation apply(String table, String location, String schema) throws Exception {
        Path file = tables.file(schema);
        String dataset =
                "{table: %s.%s, location: '%s', format: avro, schema: 1.avsc, existing: possess, partition-by: 'desk string, day string'}"
                        .formatted(DB, table, location);
        return run("dataset", "apply", Files.writeString(file.resolveSibling("dataset.yaml"), dataset));
    }

    private static void assertVerdict(SampleChange change, Invocation run) {
        String output = run.out() + run.err();
        assertThat(run.status() == 0).as(output).isEqualTo(change.passes());
        assertThat(output).contains(change.refusal());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("io.hmsguard.schema.SampleChange#all")
    void theGateAndTheCommandsAgree(SampleChange change) throws Exception {
        String gated = tables.store(tables.file(change.before()));
        if (change.passes()) {
            tables.repoint(gated, change.after());
        } else {
            assertRefused(() -> tables.repoint(gated, change.after())).contains(change.refusal());
        }

        String published = tables.store(tables.file(change.before()));
        assertVerdict(change, schema("check", published, change.after()));
        assertVerdict(change, schema("publish", published, change.after()));

        Table declared = tables.stored(tables.store(tables.file(change.before())));
        assertVerdict(change, apply(declared.getTableName(), declared.getSd().getLocation(), change.after()));
    }

    @Test
    void anOverwriteIsAlertedOnWhereTheGateWouldRefuse() throws Exception {
        Map<SampleChange, String> names = new LinkedHashMap<>();
        for (SampleChange change : SampleChange.all()) {
            Path file = tables.file(change.before());
            names.put(change, tables.store(file));
            tables.api().get_fields(DB, names.get(change));
            Files.writeString(file, change.after());
        }
        tables.rig.clock.advance(Duration.ofSeconds(10));

        for (SampleChange change : names.keySet()) {
            assertThat(StringEscapeUtils.unescapeHtml4(tables.awaitVersion(names.get(change), 2)))
                    .as(change.name())
                    .contains(change.refusal());
        }
        tables.rig.admin.awaitMetric("schemas_incompatible", (double)
                names.keySet().stream().filter(change -> !change.passes()).count());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'name':'a','type':{'type':'array','items':'string'},'default':null} | {'name':'c','type':['null','int'],'default':null} | + c int
            {'name':'a','type':'string','default':null} | {'name':'c','type':'int'} | + c int
            {'name':'a','type':'int','default':'none'} | {'name':'c','type':'int'} | + c int
            {'name':'a','type':'int'} | {'name':'c','type':['string','null'],'default':null} | + c string
            {'name':'pageUrl','type':'string'} | {'name':'pageurl','type':'string'},{'name':'c','type':'int'} | + c int
            decimal(10,2) | decimal(12,2) | decimal(10,2) -> decimal(12,2)
            decimal(10,2) | {'name':'a','type':decimal(4,2)},{'name':'c','type':'int'} | + c int
            varchar(5) | 'string' | varchar(5) -> string
            """)
    void aMergeGivesASafeSchema(String current, String offered, String difference) throws Exception {
        String table = tables.store(tables.file(SampleChange.schema(current)));

        Invocation merged = run(
                "schema", "publish", "--merge", "--table", DB + "." + table, tables.file(SampleChange.schema(offered)));

        assertThat(merged.status()).as(merged.err()).isZero();
        assertThat(merged.err().lines().filter(line -> line.startsWith("  ")))
                .singleElement()
                .asString()
                .endsWith(difference);
    }

    @Test
    void anAliasStaysWhileAnEarlierVersionNeedsIt() throws Exception {
        String table = tables.store(tables.file(record(ID, NOTE)));
        String renamed = "{'name':'remark','type':['null','string'],'default':null";
        assertThat(schema("publish", table, record(ID, renamed + ",'aliases':['note']}"))
                        .status())
                .isZero();

        assertThat(schema("check", table, record(ID, renamed + "}")).out())
                .contains("Field \"remark\" loses its alias", "1.avsc", "is not a safe");
    }

    @Test
    void aLossThatWasAcceptedIsNotHeldAgainstLaterVersions() throws Exception {
        String table = tables.store(tables.file(V1));
        String lossy = "{'name':'id','type':'double'}";
        Invocation forced = run(
                "schema",
                "publish",
                "--compatibility",
                "none",
                "--table",
                DB + "." + table,
                tables.file(record(lossy)));
        assertThat(forced.status()).isZero();

        assertThat(schema("check", table, record(lossy, NOTE)).out()).contains("is a safe");
    }

    @Test
    void aRecordKeepsTheNameByWhichItsFilesAreKnown() throws Exception {
        String table = tables.store(tables.file(V1));
        String renamed = V1.replace("\"Event\"", "\"Click\"");

        assertThat(schema("check", table, renamed).out()).contains("from Event to Click", "is not a safe");
        assertThat(schema("check", table, renamed.replace("\"fields\"", "\"aliases\":[\"Event\"],\"fields\""))
                        .out())
                .contains("is a safe");
    }

    @Test
    void nothingIsSafeBesideACurrentFileThatIsMissing() throws Exception {
        Path file = tables.file(V1);
        String table = tables.store(file);
        Files.delete(file);

        for (String command : new String[] {"check", "publish"}) {
            Invocation run = schema(command, table, BREAKING);
            assertThat(run.status()).isOne();
            assertThat(run.out() + run.err()).contains("1.avsc is missing", "--compatibility none");
        }
    }

    @Test
    void aDatasetGetsNoSchemaUrlThatEnginesCannotOpen() throws Exception {
        Invocation run = apply("spaced", "file:" + tables.rig.path("my data"), V1);

        assertThat(run.status()).isOne();
        assertThat(run.out() + run.err()).contains("U+0020", "schema-folder");
        assertThat(tables.rig.path("my data")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'name':'id','type':'long','doc':'Größe'}
            {'name':'id','type':'long','doc':'café'}
            {'name':'id',\u00a0'type':'long'}
            """)
    void aFileThatIsNotUtf8IsToldSo(String field) throws Exception {
        Path file = Files.writeString(tables.file(""), record(field), ISO_8859_1);
        String table = tables.store(tables.file(V1));

        assertThat(run("schema", "check", "--table", DB + "." + table, file).out())
                .contains("save it as UTF-8")
                .doesNotContain("cut off");
        assertRefused(() -> tables.api().create_table(tables.draft(file))).contains("save it as UTF-8");
    }
}
