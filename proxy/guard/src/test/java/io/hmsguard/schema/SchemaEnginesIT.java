package io.hmsguard.schema;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Engine;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Metastores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real engines on a table whose schema is inlined. */
@Tag("engines")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class SchemaEnginesIT extends WithSchemaFolder {
    @ParameterizedTest
    @EnumSource
    void nothingWritesTheLiteralBackAndAPublishedFieldShows(Engine.Kind kind) throws Exception {
        String name = AvroTables.withUrl(file("1.avsc", record("{'name':'id','type':'long','doc':'the key'}")));
        String t = DB + "." + name;
        boolean trino = kind == Engine.Kind.TRINO;
        String into = "insert into " + t + (trino ? "" : " partition (desk, day)");
        try (Engine engine = new Engine(kind, rig.port())) {
            engine.rows(into + " select 1, 'a', 'old'");
            if (trino) {
                engine.rows("comment on table " + t + " is 'changed'");
                engine.rows("analyze " + t);
            } else {
                writeBackInEveryWay(engine, kind, t);
            }
            assertThat(rig.admin.metric("schema_literals_total{action=\"stripped\""))
                    .isPositive();
            for (String table : trino ? List.of(name) : List.of(name, name + "_like", name + "_replayed")) {
                assertThat(AvroTables.stored(table) + " "
                                + rig.direct().api().get_partitions(DB, table, Metastores.ALL))
                        .doesNotContain(LITERAL_KEY);
            }

            Path next = Files.writeString(folder.resolve("next.avsc"), V2);
            Finished published = Finished.run(
                    "",
                    GuardProcess.launcher(),
                    "schema",
                    "publish",
                    "--metastore",
                    Loopback.uri(rig.port()),
                    "--table",
                    t,
                    next);
            assertThat(published.status()).as(published.output()).isZero();
            engine.rows(into + " select 2, 'fresh', 'a', 'new'");

            assertThat(engine.rows("select id, note, day from " + t))
                    .map(row -> row.toLowerCase(Locale.ROOT))
                    .containsExactlyInAnyOrder("1\tnull\told", "2\tfresh\tnew");
        }
    }

    private static void writeBackInEveryWay(Engine engine, Engine.Kind kind, String t) throws IOException {
        engine.rows("alter table " + t + " set tblproperties ('touched' = 'yes')");
        engine.rows("create table " + t + "_like like " + t);
        engine.rows("alter table " + t + " add partition (desk = 'a', day = 'empty')");
        engine.rows("analyze table " + t + " partition (desk = 'a', day = 'old') compute statistics");
        boolean spark = kind != Engine.Kind.HIVE_4;
        if (spark) {
            engine.rows("set spark.sql.redaction.options.regex=(?i)secret"); // or the script has stars for a URL
        }
        String script = String.join(" ", engine.rows("show create table " + t + (spark ? " as serde" : "")));
        assertThat(script).contains("hms-guard.inlined");
        engine.rows(script.replaceFirst("avro_\\d+", "$0_replayed"));
    }
}
