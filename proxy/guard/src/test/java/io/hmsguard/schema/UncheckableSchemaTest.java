package io.hmsguard.schema;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.BREAKING;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.GatedTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No schema passes an enforced gate without being compared with what the table had. */
class UncheckableSchemaTest {
    private GatedTables tables;

    @BeforeEach
    void start() throws Exception {
        tables = new GatedTables("compatibility: backward");
    }

    @AfterEach
    void stop() throws Exception {
        tables.close();
    }

    private Path outsideRoots(String schema) throws Exception {
        return Files.writeString(tables.rig.path("outside.avsc"), schema);
    }

    private static Table withOnlyColumn(Table table, String type) {
        table.getParameters().remove(URL_KEY);
        table.getSd().setCols(List.of(new FieldSchema("id", type, null)));
        return table;
    }

    private void alter(Table table) throws Exception {
        tables.api().alter_table(DB, table.getTableName(), table);
    }

    @Test
    void anEmptyListingDoesNotProveThatTheTableIsMissing() throws Exception {
        Table unlisted = tables.draft(tables.file(BREAKING));

        assertRefused(() -> alter(unlisted)).contains("Try again");
    }

    @Test
    void aCurrentUrlOutsideTheRootsHoldsBackOnlyANewSchema() throws Exception {
        String name = tables.store(outsideRoots(V1));

        assertRefused(() -> tables.repoint(name, V2)).contains("current schema", "outside.avsc", "schemas.roots");

        tables.alter(name, "comment", "still possible");
        assertThat(tables.stored(name).getParameters()).containsEntry("comment", "still possible");
    }

    @Test
    void aCurrentUrlThatHasLeftTheRootsIsJudgedByTheHistory() throws Exception {
        String name = tables.store(tables.file(V1));
        tables.read(name);
        tables.awaitVersion(name, 1);
        Path breaking = tables.file(BREAKING);
        Path compatible = tables.file(V2);

        tables.rig.setPolicy("version: 1\nschemas: {roots: [%s, %s], compatibility: backward}"
                .formatted(breaking.getParent().toUri(), compatible.getParent().toUri()));

        assertRefused(() -> tables.alter(name, URL_KEY, "file:" + breaking)).contains("\"price\" is new");
        tables.alter(name, URL_KEY, "file:" + compatible);
    }

    @Test
    void aNewUrlOutsideTheRootsPassesOnlyARuleThatObserves() throws Exception {
        String name = tables.store(tables.file(V1));
        String url = "file:" + outsideRoots(V2);

        assertRefused(() -> tables.alter(name, URL_KEY, url)).contains("new schema", "schemas.roots");
        assertRefused(() -> tables.api().create_table(tables.draft(url))).contains("schemas.roots");

        tables.setSchemas("rules: [{name: trial, compatibility: backward, mode: observe}]");
        tables.alter(name, URL_KEY, url);
        assertThat(tables.stored(name).getParameters()).containsEntry(URL_KEY, url);
    }

    @Test
    void aFirstSchemaIsComparedWithTheStoredColumns() throws Exception {
        Table table = withOnlyColumn(tables.draft(""), "bigint");
        tables.api().create_table(table);
        String name = table.getTableName();

        assertRefused(() -> tables.repoint(name, BREAKING)).contains("\"price\" is not among the table's columns");
        assertRefused(() -> tables.repoint(name, record("{'name':'id','type':'string'}")))
                .contains("is string, but its column is bigint", "matches the columns");
        tables.repoint(name, V2);
    }

    @Test
    void aUrlCanBeUnsetOnlyIfTheColumnsCanReadTheFiles() throws Exception {
        String name = tables.store(tables.file(V1));
        String withEnum = tables.store(
                tables.file(record(ID, "{'name':'side','type':{'type':'enum','name':'Side','symbols':['BUY']}}")));

        assertRefused(() -> alter(withOnlyColumn(tables.stored(name), "int"))).contains("its column is int");
        assertRefused(() -> alter(withOnlyColumn(tables.stored(withEnum), "bigint")))
                .contains("Side is an enum");

        alter(withOnlyColumn(tables.stored(name), "bigint"));
        assertThat(tables.stored(name).getParameters()).doesNotContainKey(URL_KEY);
    }

    @Test
    void theUrlThatOnlyImpalaReadsIsJudgedToo() throws Exception {
        Table table = tables.stored(tables.store(tables.file(V1)));

        table.getSd().getSerdeInfo().putToParameters(URL_KEY, "file:" + tables.file(BREAKING));
        assertRefused(() -> alter(table)).contains("\"price\" is new");

        table.getSd().getSerdeInfo().putToParameters(URL_KEY, "file:" + tables.file(V2));
        alter(table);
    }
}
