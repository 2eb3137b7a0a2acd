package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.columnNames;
import static io.hmsguard.testing.AvroTables.draft;
import static io.hmsguard.testing.AvroTables.withUrl;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.GetFieldsRequest;
import org.apache.hadoop.hive.metastore.api.GetSchemaRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.UnknownTableException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Columns from the schema cache, compared with those of real metastores. */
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
}
