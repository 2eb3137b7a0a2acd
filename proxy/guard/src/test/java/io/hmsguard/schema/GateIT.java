package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.columnNames;
import static io.hmsguard.testing.AvroTables.draft;
import static io.hmsguard.testing.AvroTables.setParameter;
import static io.hmsguard.testing.AvroTables.stored;
import static io.hmsguard.testing.AvroTables.withUrl;
import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.BREAKING;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.NOTE;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GateIT extends WithSchemaFolder {
    private int files;

    @BeforeEach
    void demandCompatibility() throws Exception {
        setSchemas("inline: true, compatibility: backward");
    }

    private String newFile(String schema) throws IOException {
        return file(++files + ".avsc", schema);
    }

    private void repoint(String table, String schema) throws Exception {
        setParameter(api, table, URL_KEY, newFile(schema));
    }

    private String historyOf(String table) throws Exception {
        return rig.admin.get("/schemas/table?name=risk." + table).body();
    }

    @Test
    void anIncompatibleChangeIsRefusedWithFieldReasonAndRemedy() throws Exception {
        String url = newFile(V1);
        String name = withUrl(url);

        assertRefused(() -> repoint(name, BREAKING))
                .contains(
                        "refused a schema for risk." + name,
                        "not backward compatible",
                        "Field \"price\" is new and has no default",
                        "Give it a default");
        assertThat(stored(name).getParameters()).containsEntry(URL_KEY, url);
        assertThat(rig.admin.awaitIncidents(1).get(0).get("cause").asText()).isEqualTo("incompatible-schema");

        repoint(name, V2);
        assertThat(columnNames(api, name)).containsExactly("id", "note");
        eventually(() -> assertThat(historyOf(name))
                .contains("Version 2", "set by ann", "+ note string")
                .doesNotContain("Version 3"));
    }

    @Test
    void literalsAreJudgedLikeFiles() throws Exception {
        Table table = draft(LITERAL_KEY, V1);
        api.create_table(table);

        assertRefused(() -> setParameter(api, table.getTableName(), LITERAL_KEY, BREAKING))
                .contains("price");
        setParameter(api, table.getTableName(), LITERAL_KEY, V2);
    }

    @Test
    void anInvalidSchemaIsRefusedOnCreate() throws Exception {
        Map<String, String> faults = Map.of(
                newFile("{\"type\": \"record\""),
                "is not valid JSON at line 1",
                newFile(record("{'name':'id','type':'lung'}")),
                "lung",
                newFile(record("{'name':'id','type':'long','default':'none'}")),
                "Invalid default for field id",
                newFile(record(ID, "{'name':'Day','type':'string'}")),
                "which is a partition key",
                newFile(" ".repeat(2 << 20) + V1),
                "larger than 1 MB",
                newFile("{\"a\":" + "[".repeat(100_000)),
                "nested more than 200 levels",
                "file:" + root.resolve("missing.avsc"),
                "there is no such file");

        faults.forEach((url, words) -> {
            assertRefused(() -> api.create_table(draft(URL_KEY, url))).contains(words);
            assertRefused(() -> api.create_table_req(new CreateTableRequest(draft(URL_KEY, url))))
                    .contains(words);
        });
    }

    @Test
    void transitiveLooksAtEveryVersionThroughARenameButNotThroughADrop() throws Exception {
        String retyped = record(ID, "{'name':'note','type':'int','default':0}");
        setSchemas("compatibility: backward-transitive");
        Table table = stored(withUrl(newFile(V2)));
        String old = table.getTableName();
        repoint(old, V1);
        table = stored(old);
        String name = old + "_renamed";
        table.setTableName(name);
        api.alter_table(DB, old, table);

        assertRefused(() -> repoint(name, retyped))
                .contains("Field \"note\" changes from null or string to int", "version 1");

        api.drop_table(DB, name, false);
        table.unsetId();
        api.create_table(table);
        repoint(name, retyped);
    }

    @Test
    void aBrokenTableCanBeAlteredRepairedAndDropped() throws Exception {
        String name = withUrl(file("broken.avsc", V1));
        String doomed = withUrl(file("broken.avsc", V1));
        inlined(name);
        file("broken.avsc", "{");

        setParameter(api, name, "comment", "still possible");
        repoint(name, BREAKING);
        api.drop_table(DB, doomed, false);

        assertThat(columnNames(api, name)).containsExactly("id", "price");
    }

    @Test
    void anIncompatibleOverwriteIsServedRecordedAndAlertedOnUntilItIsUndone() throws Exception {
        String name = withUrl(file("shared.avsc", V1));
        inlined(name);

        file("shared.avsc", record("{'name':'id','type':'string'}"));
        passRecheck();
        rig.admin.awaitMetric("schemas_incompatible", 1);
        assertThat(api.get_fields(DB, name)).isEqualTo(rig.direct().api().get_fields(DB, name));
        assertThat(historyOf(name)).contains("overwritten in place", "changes from long to string");

        repoint(name, V1);
        rig.admin.awaitMetric("schemas_incompatible", 0);
    }

    @Test
    void aDeliberateOverwriteIsAcceptedByPointingToACopy() throws Exception {
        String retyped = record("{'name':'id','type':'string'}");
        String name = withUrl(file("shared.avsc", V1));
        inlined(name);
        file("shared.avsc", retyped);
        passRecheck();
        rig.admin.awaitMetric("schemas_incompatible", 1);

        repoint(name, retyped);

        rig.admin.awaitMetric("schemas_incompatible", 0);
    }

    @Test
    void unsettingTheUrlIsNoWayAround() throws Exception {
        setSchemas("compatibility: backward");
        Table table = draft(URL_KEY, newFile(V1));
        api.create_table(table);
        table.getParameters().remove(URL_KEY);
        api.alter_table(DB, table.getTableName(), table);

        assertRefused(() -> repoint(table.getTableName(), BREAKING)).contains("price");
    }

    @Test
    void aFileThatIsNoSchemaIsNotQuotedAndRaisesNoAlert() throws Exception {
        assertRefused(() -> api.create_table(draft(URL_KEY, newFile("{\"key\": \"s3cret\"}"))))
                .contains("No type")
                .doesNotContain("s3cret");

        assertThat(rig.admin.metric("schemas_failing")).isZero();
    }

    @Test
    void observingOnlyRecordsAndATrialLiftsNothing() throws Exception {
        String name = withUrl(newFile(V2));
        setSchemas("compatibility: backward, rules: [{name: stricter, compatibility: full, mode: observe}]");

        repoint(name, record(NOTE));
        assertThat(rig.admin.awaitIncidents(1).get(0).toString())
                .contains("would-refuse", "schemas:stricter", "is removed and had no default");
        assertRefused(() -> repoint(name, BREAKING)).contains("rule \"default\"");

        rig.setPolicy("version: 1\nmode: observe\nschemas: {roots: '" + root + "', compatibility: backward}");
        repoint(name, BREAKING);
        assertThat(columnNames(api, name)).contains("price");
    }

    @Test
    void aUrlOutsideTheRootsIsRefusedUnread() throws Exception {
        String name = withUrl(newFile(V1));
        Path outside = Files.writeString(folder.resolve("outside.avsc"), BREAKING);

        assertRefused(() -> setParameter(api, name, URL_KEY, outside))
                .contains("outside schemas.roots")
                .doesNotContain("price");
    }
}
