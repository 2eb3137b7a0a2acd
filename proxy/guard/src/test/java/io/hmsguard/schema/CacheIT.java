package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.columnNames;
import static io.hmsguard.testing.AvroTables.draft;
import static io.hmsguard.testing.AvroTables.withUrl;
import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.GetFieldsRequest;
import org.apache.hadoop.hive.metastore.api.GetSchemaRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.UnknownTableException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CacheIT extends WithSchemaFolder {
    @Test
    void everyFormOfGetFieldsGivesWhatTheMetastoreWouldWithoutAskingItTo() throws Exception {
        String name = withUrl(file("1.avsc", V2));
        setSchemas("inline: false");
        EnvironmentContext context = new EnvironmentContext(Map.of());
        GetFieldsRequest fields = new GetFieldsRequest(DB, name);
        fields.setCatName("hive");
        GetSchemaRequest schema = new GetSchemaRequest(DB, name);
        schema.setCatName("hive");

        for (Client.Call call : List.<Client.Call>of(
                client -> client.get_fields(DB, name),
                client -> client.get_fields_with_environment_context("@hive#" + DB, name, context),
                client -> client.get_fields_req(fields),
                client -> client.get_schema(DB, name),
                client -> client.get_schema_with_environment_context(DB, name, context),
                client -> client.get_schema_req(schema))) {
            rig.tap.forget();
            assertThat(rig.connect().replyTo(call))
                    .isEqualTo(rig.direct().replyTo(call))
                    .asString()
                    .contains("note");
            assertThat(rig.upstreamMethods()).containsExactly("get_table_req");
        }
    }

    @Test
    void aCallerWhoCannotReadTheTableGetsTheMetastoresOwnAnswer() throws Exception {
        String name = withUrl(file("1.avsc", V2));
        assertThat(columnNames(api, name)).contains("note");
        rig.direct().api().drop_table(DB, name, false);

        assertThatThrownBy(() -> api.get_fields(DB, name)).isInstanceOf(UnknownTableException.class);
    }

    @Test
    @Tag("engines")
    void hive3GetsColumnsThatItCannotReadItself() throws Exception {
        try (Rig onHive3 = new Rig(Metastores.of(HiveVersion.HIVE_3_1), "", "")) {
            onHive3.setPolicy("version: 1\nschemas: {roots: '" + root + "'}");
            Table table = draft(URL_KEY, file("1.avsc", V2));
            String name = table.getTableName();
            onHive3.api().create_table(table);

            assertThatThrownBy(() -> onHive3.direct().api().get_fields(DB, name))
                    .hasMessageEndingWith("Storage schema reading not supported");
            assertThat(columnNames(onHive3.api(), name)).containsExactly("id", "note");
            assertThatThrownBy(() -> onHive3.api().get_fields(DB, "small"))
                    .hasMessageEndingWith("Storage schema reading not supported");
            Table outside = draft(URL_KEY, "file:" + Files.writeString(folder.resolve("outside.avsc"), V2));
            onHive3.api().create_table(outside);
            assertThatThrownBy(() -> onHive3.api().get_fields(DB, outside.getTableName()))
                    .hasMessageContaining("metastore.storage.schema.reader.impl");
        }
    }

    @Test
    void anOverwriteIsServedAfterOneRecheck() throws Exception {
        String name = withUrl(file("1.avsc", V1));
        assertThat(columnNames(api, name)).containsExactly("id");

        file("1.avsc", V2);
        assertThat(columnNames(api, name)).containsExactly("id");
        passRecheck();

        eventually(() -> assertThat(columnNames(api, name)).containsExactly("id", "note"));
    }

    @Test
    void aBrokenOrMissingFileLeavesTheLastGoodSchemaAndRaisesAWarning() throws Exception {
        String name = withUrl(file("1.avsc", V1));
        String good = inlined(name);
        try (CapturedLog log = new CapturedLog()) {
            file("1.avsc", V2.substring(0, 40));
            passRecheck();
            eventually(() ->
                    assertThat(log.text()).contains("1.avsc is not valid JSON", "last good version stays in service"));
            rig.admin.awaitMetric("schemas_failing", 1);
            assertThat(inlined(name)).isEqualTo(good);

            Files.delete(root.resolve("1.avsc"));
            passRecheck();
            eventually(() -> assertThat(rig.admin.get("/schemas").body()).contains(">stale<", "there is no such file"));
            assertThat(inlined(name)).isEqualTo(good);
        }

        file("1.avsc", V2);
        passRecheck();
        rig.admin.awaitMetric("schemas_failing", 0);
        assertThat(inlined(name)).contains("note");
    }

    @Test
    void dotsAndLinksLeadNowhereOutsideTheRoots() throws Exception {
        Path secret = Files.writeString(folder.resolve("secret.avsc"), V2);
        Files.writeString(Files.createDirectory(folder.resolve("schemas-other")).resolve("1.avsc"), V2);
        Files.createSymbolicLink(root.resolve("link.avsc"), secret);
        Files.createSymbolicLink(root.resolve("up"), folder);
        Files.createSymbolicLink(root.resolve("latest.avsc"), Files.writeString(root.resolve("1.avsc"), V2));

        for (String url : List.of(
                secret.toString(),
                root + "/../secret.avsc",
                root + "-other/1.avsc",
                root + "/link.avsc",
                root + "/up/secret.avsc")) {
            assertThat(inlined(withUrl("file://" + url))).as(url).isNull();
        }
        assertThat(inlined(withUrl(root + "/x/../latest.avsc"))).contains("note");
    }

    @Test
    void aRootMayItselfBeALinkAndOneThatIsRemovedStopsAtOnce() throws Exception {
        Path link = Files.createSymbolicLink(folder.resolve("link"), root);
        file("1.avsc", V2);
        String name = withUrl(link.resolve("1.avsc"));
        rig.setPolicy("version: 1\nschemas: {roots: '" + link + "', inline: true}");
        assertThat(inlined(name)).contains("note");

        rig.setPolicy("version: 1\nschemas: {roots: /elsewhere, inline: true}");
        assertThat(inlined(name)).isNull();
    }
}
