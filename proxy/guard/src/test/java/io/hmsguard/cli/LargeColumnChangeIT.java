package io.hmsguard.cli;

import static io.hmsguard.testing.Schemas.NOTE;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No command makes the metastore rewrite all the partitions of a large table. */
@Tag("engines")
class LargeColumnChangeIT {
    private static final String REASON = "would load and rewrite all 10,001 partitions";
    private static final FieldSchema FIRST = new FieldSchema("field_1", "string", null);
    private static final String PLAIN = "{'name':'field_1','type':'string'}";
    private static final String DOCUMENTED = "{'name':'field_1','type':'string','doc':'the first'}";

    @TempDir
    static Path folder;

    private static Postgres postgres;
    private static Metastore metastore;
    private static Client client;

    @BeforeAll
    static void start() throws Exception {
        Programs.required("PostgreSQL", Postgres.findPrograms());
        postgres = Postgres.start();
        for (String name : List.of("published", "adopted", "columnar")) {
            postgres.seed(sample(name), folder);
        }
        metastore = Metastore.start(postgres, Metastore.QUICK_START, Map.of());
        client = Client.connect(metastore.port());
    }

    @AfterAll
    static void stop() throws Exception {
        try (Postgres third = postgres;
                Metastore second = metastore;
                Client first = client) {}
    }

    @Test
    void publishStoresANewLastColumnAndLeavesAnyOtherChangeToTheSchema() throws Exception {
        Path schemas = Files.createDirectory(folder.resolve("schemas"));
        Path first = Files.writeString(schemas.resolve("1.avsc"), record(PLAIN));
        alter("published", table -> table.putToParameters(URL_KEY, "file:" + first));

        assertThat(publish(record(PLAIN, NOTE)).toString()).doesNotContain(REASON);
        List<FieldSchema> appended = stored("published").getSd().getCols();
        assertThat(appended).hasSize(2).startsWith(FIRST);

        assertThat(publish(record(DOCUMENTED, NOTE)).toString()).contains(REASON);
        assertThat(stored("published").getParameters().get(URL_KEY)).endsWith("3.avsc");
        assertThat(stored("published").getSd().getCols()).isEqualTo(appended);
    }

    @Test
    void aDatasetGivesATableItsFirstSchemaAndLeavesTheColumns() throws Exception {
        Files.writeString(folder.resolve("adopted.avsc"), record(DOCUMENTED));

        Invocation run = WithDataset.succeeded(apply("adopted", "format: avro\nschema: adopted.avsc"));

        assertThat(run.toString()).contains(REASON);
        assertThat(stored("adopted").getParameters()).containsKey(URL_KEY);
        assertThat(stored("adopted").getSd().getCols()).containsExactly(FIRST);
    }

    @Test
    void aDatasetWithNoSchemaIsRefusedWithTheWayAround() throws Exception {
        alter("columnar", table -> {
            table.getSd().getSerdeInfo().setSerializationLib("org.apache.hadoop.hive.ql.io.orc.OrcSerde");
            table.getSd().setInputFormat("org.apache.hadoop.hive.ql.io.orc.OrcInputFormat");
        });

        Invocation run = apply("columnar", "format: orc\ncolumns: field_1 string comment 'the first'");

        WithDataset.assertRefused(run, REASON, "dataset truncate");
        assertThat(stored("columnar").getSd().getCols()).containsExactly(FIRST);
    }

    private static SampleTable sample(String name) {
        return new SampleTable("risk", name, 73, 137, 1);
    }

    private static Table stored(String name) throws Exception {
        return AvroTables.read(client.api(), name);
    }

    private static void alter(String name, Consumer<Table> change) throws Exception {
        Table table = stored(name);
        change.accept(table);
        client.api().alter_table("risk", name, table);
    }

    private static Invocation publish(String schema) throws Exception {
        Path file = Files.writeString(folder.resolve("next.avsc"), schema);
        return WithDataset.succeeded(Invocation.of(
                "schema", "publish", "--metastore", Loopback.uri(metastore.port()), "--table", "risk.published", file));
    }

    private static Invocation apply(String name, String keys) throws Exception {
        Path file = Files.writeString(
                folder.resolve(name + ".yaml"),
                "table: risk.%s\nlocation: %s\npartition-by: [desk string, day string]\nexisting: possess\n%s\n"
                        .formatted(name, sample(name).location(folder), keys));
        return Invocation.of("dataset", "apply", "--metastore", Loopback.uri(metastore.port()), file);
    }
}
