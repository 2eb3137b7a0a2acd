package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.columnNames;
import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.GatedTables;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A client has read a table through the guard and written it directly, with the inlined literal in it. */
class StoredLiteralTest {
    private GatedTables tables;
    private String name;

    @BeforeEach
    void start() throws Exception {
        tables = new GatedTables("inline: true, compatibility: backward");
        name = tables.store(tables.file(V1));
    }

    @AfterEach
    void stop() throws Exception {
        tables.close();
    }

    /** The table then has the first schema as its literal, and the second at its URL. */
    private void writeDirectly(UnaryOperator<String> edit) throws Exception {
        Table table = tables.read(name);
        table.putToParameters(LITERAL_KEY, edit.apply(table.getParameters().get(LITERAL_KEY)));
        table.putToParameters(URL_KEY, "file:" + tables.file(V2));
        tables.metastore.catalog.alter_table(DB, name, table);
    }

    @Test
    void everyReaderGetsTheSchemaOfTheUrl() throws Exception {
        writeDirectly(literal -> literal);

        assertThat(tables.read(name).getParameters().get(LITERAL_KEY)).contains("note");
        assertThat(columnNames(tables.api(), name)).containsExactly("id", "note");
        assertThat(AvroTables.read(tables.rig.as("impala"), name).getParameters())
                .doesNotContainKey(LITERAL_KEY);
        tables.setSchemas("inline: false");
        assertThat(tables.read(name).getParameters()).containsKey(URL_KEY).doesNotContainKey(LITERAL_KEY);
    }

    @Test
    void theGateJudgesByTheSchemaOfTheUrl() throws Exception {
        writeDirectly(literal -> literal);

        assertRefused(() -> tables.repoint(name, record(ID, "{'name':'note','type':'int','default':0}")))
                .contains("\"note\" changes");
    }

    @Test
    void theTableIsReportedUntilItIsRepaired() throws Exception {
        writeDirectly(literal -> literal);
        try (CapturedLog log = new CapturedLog()) {
            tables.read(name);
            tables.read(name);

            assertThat(log.text()).containsOnlyOnce("stored in risk." + name).contains("ALTER TABLE");
        }
        tables.rig.admin.awaitMetric("schema_literals_total{action=\"ignored\"", 2);
        assertThat(tables.rig.admin.get("/schemas").body()).contains("Stored literals");

        tables.alter(name, "comment", "repaired");

        assertThat(tables.stored(name).getParameters()).doesNotContainKey(LITERAL_KEY);
        eventually(() -> assertThat(tables.rig.admin.get("/schemas").body()).doesNotContain("Stored literals"));
    }

    @Test
    void aLiteralThatWasEditedIsTheUsers() throws Exception {
        writeDirectly(literal -> literal.replace("\"id\"", "\"key\""));

        assertThat(tables.read(name)).isEqualTo(tables.stored(name));
    }
}
