package io.hmsguard.cli;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.BREAKING;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Metastores;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;

/** What the dataset commands do on a metastore of any version. */
abstract class DatasetContract extends WithDataset {
    static final String AVRO = "format: avro; schema: event.avsc; partition-by: [day string]";

    void writeSchema(String schema) throws IOException {
        Files.writeString(folder.resolve("event.avsc"), schema);
    }

    /** What {@link #BY_DAY} declares, made by another client, with one partition and one folder that is none yet. */
    void createForeignTable() throws IOException, TException {
        writeFiles("day=1/f", "day=2/f");
        Database database = new Database();
        database.setName(DB);
        api.create_database(database);
        StorageDescriptor storage = new StorageDescriptor();
        storage.setCols(List.of(new FieldSchema("id", "bigint", "the key")));
        storage.setLocation("file:" + data);
        storage.setInputFormat("org.apache.hadoop.hive.ql.io.orc.OrcInputFormat");
        storage.setOutputFormat("org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat");
        storage.setSerdeInfo(new SerDeInfo(null, "org.apache.hadoop.hive.ql.io.orc.OrcSerde", Map.of()));
        List<FieldSchema> keys = List.of(new FieldSchema("day", "string", null));
        api.create_table(new Table(
                TABLE,
                DB,
                "ann",
                0,
                0,
                0,
                storage,
                keys,
                new HashMap<>(Map.of("EXTERNAL", "TRUE")),
                null,
                null,
                "EXTERNAL_TABLE"));
        api.append_partition(DB, TABLE, new ArrayList<>(List.of("1")));
    }

    @Test
    void aDatasetsWholeLifeLeavesItsFiles() throws Exception {
        String keys =
                "format: text; delimiter: ','; columns: 'select int, `date` string'; partition-by: [from string, hour int]";
        writeFiles("from=a%2Fb c/hour=07/f", "from=x/hour=8/f");
        List<String> files = files();

        Invocation dry = apply(keys, "--dry-run");
        assertThat(api.get_all_databases()).doesNotContain(DB);
        Invocation real = apply(keys);

        assertThat(dry.out())
                .contains("create the database", "create the external table", "register 2 partitions", "+ date string");
        assertThat(real.out()).isEqualTo(dry.out().replaceFirst("Nothing was changed.*", "Done."));
        assertThat(real.err()).contains("Registered 2 of 2 partitions");
        assertThat(columns()).containsExactly("select int", "date string");
        assertThat(stored().getTableType()).isEqualTo("EXTERNAL_TABLE");
        assertThat(api.get_partition(DB, TABLE, List.of("a/b c", "7")).getSd().getLocation())
                .isEqualTo("file:" + data + "/from=a%2Fb c/hour=07");

        Table before = stored();
        assertThat(apply(keys).out()).isEqualTo("Nothing to change.\n");
        assertThat(stored()).isEqualTo(before);

        succeeded(run("truncate", keys, "--yes"));
        assertThat(partitions()).isEmpty();
        assertThat(apply(keys, "--json").json().get("partitions").asInt()).isEqualTo(2);
        succeeded(run("drop", keys, "--yes"));
        assertThat(api.get_all_tables(DB)).isEmpty();
        assertThat(succeeded(run("drop", keys)).out()).contains("There is no table");
        assertThat(files()).isEqualTo(files);
    }

    @Test
    void anAvroSchemaEvolvesThroughTheCheckWhichOutlivesADrop() throws Exception {
        writeSchema(V1);
        apply(AVRO, "--dry-run");
        assertThat(files()).isEmpty();
        apply(AVRO);

        writeSchema(BREAKING);
        writeFiles("day=1/f");
        assertRefused(run("apply", AVRO), "Field \"price\" is new and has no default", "Nothing was changed");
        assertThat(partitions()).isEmpty();

        writeSchema(V2);
        assertThat(apply(AVRO).out()).contains("+ note string");
        assertThat(stored().getParameters()).containsEntry(URL_KEY, "file:" + data + "/.schemas/2.avsc");
        assertThat(api.get_partition(DB, TABLE, List.of("1")).getSd().getCols()).hasSize(2);
        assertThat(apply(AVRO).out()).isEqualTo("Nothing to change.\n");

        writeSchema(V1);
        assertThat(apply(AVRO).out()).contains("The schema is an earlier version", "Nothing to change");

        succeeded(run("drop", AVRO, "--yes"));
        writeSchema(BREAKING);
        assertRefused(run("apply", AVRO), "has no default", "the schemas of an earlier table");
        writeSchema(V2);
        apply(AVRO);
        assertThat(files()).containsExactly(".schemas/1.avsc", ".schemas/2.avsc", "day=1/f");
    }

    @Test
    void columnsAndPropertiesFollowTheFile() throws Exception {
        apply("format: orc; columns: id int; properties: {owner.team: shop, stage: beta}");
        alter(table -> table.putToParameters("theirs", "kept"));
        String next = "format: orc; columns: id bigint, note string; properties: {owner.team: a-secret}";

        assertThat(apply(next).out())
                .contains("~ id int -> bigint", "+ note string", "owner.team, stage")
                .doesNotContain("a-secret");
        assertThat(columns()).containsExactly("id bigint", "note string");
        assertThat(stored().getParameters())
                .containsAllEntriesOf(Map.of("owner.team", "a-secret", "theirs", "kept"))
                .doesNotContainKey("stage");
        assertThat(apply(next).out()).isEqualTo("Nothing to change.\n");

        String breaking = "format: orc; columns: id bigint";
        assertRefused(run("apply", breaking), "\"note\" is removed");
        assertThat(columns()).hasSize(2);
        apply(breaking, "--compatibility", "none");
        assertThat(columns()).containsExactly("id bigint");
    }

    @Test
    void partitionsGetNewColumnsEvenAfterAnInterruptionUnlessTheirFilesNeedTheOldOnes() throws Exception {
        writeFiles("day=1/f");
        apply(BY_DAY.replace("id bigint", "old bigint, id bigint"));
        apply(BY_DAY, "--compatibility", "none");
        writeFiles("day=2/f");
        apply(BY_DAY);
        String next = BY_DAY.replace("id bigint", "id bigint, note string");

        try (Tap tap = new Tap(port)) {
            tap.inject((call, metastore) -> {
                if (call.method().startsWith("alter_partitions")) {
                    throw new IOException("the connection breaks");
                }
                return metastore.call(call.request());
            });
            port = tap.port();
            assertThat(run("apply", next).status()).isEqualTo(2);
        }
        port = metastore().port();
        apply(next);

        assertThat(api.get_partitions(DB, TABLE, Metastores.ALL))
                .map(it ->
                        it.getSd().getCols().stream().map(FieldSchema::getName).toList())
                .containsExactly(List.of("old", "id"), List.of("id", "note"));
        assertThat(apply(next).out()).isEqualTo("Nothing to change.\n");
    }

    @Test
    void byDefaultAnotherClientsTableIsAnError() throws Exception {
        createForeignTable();

        assertRefused(run("apply", BY_DAY), "did not create it", "existing: use", "existing: possess");
        assertRefused(run("truncate", BY_DAY, "--yes"), "did not create it");
        assertRefused(run("drop", BY_DAY, "--yes"), "did not create it");
        assertThat(partitions()).containsExactly("day=1");
    }

    @Test
    void aUsedTableGetsPartitionsAndIsOtherwiseLeftAlone() throws Exception {
        createForeignTable();
        Table before = stored();
        String keys = BY_DAY.replace("bigint", "bigint, note string") + "; properties: {a: b}; existing: use";

        assertThat(apply(keys).out())
                .contains("columns are not as declared (+ note string)", "properties are not as declared (a)");
        assertThat(succeeded(run("truncate", keys, "--yes")).out()).contains("is left alone");
        assertThat(succeeded(run("drop", keys, "--yes")).out()).contains("is left alone");
        assertThat(partitions()).containsExactly("day=1", "day=2");
        assertThat(stored()).isEqualTo(before);
    }

    @Test
    void aPossessedTableIsChangedClearedAndDropped() throws Exception {
        createForeignTable();
        String keys = BY_DAY.replace("bigint", "bigint, note string") + "; existing: possess";

        apply(keys);
        assertThat(stored().getSd().getCols()).map(FieldSchema::getComment).containsExactly("the key", "");
        assertThat(partitions()).hasSize(2);
        succeeded(run("truncate", keys, "--yes"));
        assertThat(partitions()).isEmpty();
        succeeded(run("drop", keys, "--yes"));
        assertThat(api.get_all_tables(DB)).isEmpty();
        assertThat(files()).containsExactly("day=1/f", "day=2/f");
    }

    @Test
    void removalStopsAtAManagedOrPurgeMarkedTableUntilItsRemedyIsTaken() throws Exception {
        createForeignTable();
        String keys = BY_DAY + "; existing: possess";

        assertStopsAt(keys, "EXTERNAL", "FALSE", "is a managed table", "TRUE");
        assertStopsAt(keys, "external.table.purge", "TRUE", "marked for purging", "false");
        assertStopsAt(keys, "auto.purge", "true", "marked for purging", "false");
        assertThat(partitions()).containsExactly("day=1");
        succeeded(run("drop", keys, "--yes"));
        assertThat(api.get_all_tables(DB)).isEmpty();
        assertThat(files()).containsExactly("day=1/f", "day=2/f");
    }

    private void assertStopsAt(String keys, String property, String value, String reason, String remedy)
            throws Exception {
        alter(table -> table.putToParameters(property, value));
        String statement =
                "ALTER TABLE `declared`.`purchases` SET TBLPROPERTIES ('%s'='%s')".formatted(property, remedy);
        for (String command : List.of("truncate", "drop")) {
            assertRefused(run(command, keys, "--yes"), reason, statement);
        }
        alter(table -> table.putToParameters(property, remedy));
    }
}
