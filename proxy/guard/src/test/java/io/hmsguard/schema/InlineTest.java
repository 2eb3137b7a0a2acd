package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.read;
import static io.hmsguard.testing.AvroTables.setParameter;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.CapturedLog;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaFormatter;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;

class InlineTest extends WithScriptedAvroTables {
    @Test
    void aTableParameterBeatsASerdeParameter() throws Exception {
        Table onlySerde = draft();
        onlySerde.getSd().getSerdeInfo().putToParameters(URL_KEY, file("serde.avsc", V1));
        Table both = draft(URL_KEY, file("table.avsc", V2));
        both.getSd().getSerdeInfo().putToParameters(URL_KEY, file("serde.avsc", V1));

        assertThat(inlined(store(onlySerde))).contains("id").doesNotContain("note");
        assertThat(inlined(store(both))).contains("note");
    }

    @Test
    void rulesChooseTablesAndImpalasCatalogGetsNone() throws Exception {
        String name = withUrl(file("1.avsc", V1));
        String other = withUrl(file("1.avsc", V1));
        setSchemas("rules: [{name: one, tables: risk." + name + ", inline: true}]");

        assertThat(inlined(name)).isNotNull();
        assertThat(inlined(other)).isNull();
        assertThat(read(rig.as("impala"), name).getParameters()).doesNotContainKey(LITERAL_KEY);
    }

    @Test
    void aLiteralThatIsEditedOrLeftAloneIsTheUsersAndLosesOnlyItsMark() throws Exception {
        String edited = withUrl(file("1.avsc", V2));
        setParameter(api, edited, LITERAL_KEY, inlined(edited).replace("note", "remark"));
        Table alone = read(api, withUrl(file("1.avsc", V2)));
        alone.getParameters().remove(URL_KEY);
        api.alter_table(DB, alone.getTableName(), alone);

        assertThat(stored(edited).getParameters()).containsEntry(LITERAL_KEY, V2.replace("note", "remark"));
        assertThat(stored(alone.getTableName()).getParameters()).containsEntry(LITERAL_KEY, V2);
    }

    @Test
    void aLiteralThatIsOnlyRespeltIsStillKnown() throws Exception {
        String name = withUrl(file("1.avsc", record("{'name':'id','type':'long','doc':'a \\'quoted\\'\\nline'}")));
        String literal = inlined(name);

        for (String respelt : List.of(
                SchemaFormatter.format("json/pretty", new Schema.Parser().parse(literal)),
                StringEscapeUtils.unescapeJava(literal))) {
            setParameter(api, name, LITERAL_KEY, respelt);
            assertThat(stored(name).getParameters()).as(respelt).doesNotContainKey(LITERAL_KEY);
        }
    }

    @Test
    void oneReplyGrowsByOnlySoMuch() throws Exception {
        String url = file("1.avsc", record("{'name':'id','type':'long','doc':'" + "x".repeat(1_000_000) + "'}"));
        GetTablesRequest request = new GetTablesRequest(DB);
        for (int i = 0; i < 7; i++) {
            request.addToTblNames(withUrl(url));
        }

        assertThat(api.get_table_objects_by_name_req(request).getTables())
                .hasSize(7)
                .filteredOn(table -> table.getParameters().containsKey(LITERAL_KEY))
                .hasSize(5);
    }

    @Test
    void aReplyTooLargeToHoldPassesAsItIs() throws Exception {
        String name = store(draft(URL_KEY, file("1.avsc", V1), "ballast", "x".repeat(9 << 20)));

        assertThat(read(api, name).equals(stored(name))).isTrue();
    }

    @Test
    void aLongLiteralOfTheUsersIsWarnedOf() throws Exception {
        setSchemas("warn-literal-length: 50");
        try (CapturedLog log = new CapturedLog()) {
            api.create_table(draft(LITERAL_KEY, V2));
            assertThat(log.text()).contains("has " + V2.length() + " characters");
        }
    }
}
