package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.testing.AvroTables;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.junit.jupiter.api.Test;

/** Tables that Impala does not know, or knows in an older form. No files are watched. */
class StaleTablesTest extends WithScriptedMetastore {
    private static final String NO_FILES = "watch: none";

    @Test
    void aSchemaThatIsOverwrittenReachesImpalaThoughNobodyQueriesTheTable() throws Exception {
        Path schema = Files.writeString(folder.resolve("1.avsc"), V1);
        table.putToParameters(URL_KEY, "file:" + schema);
        watch(NO_FILES);
        eventually(() -> assertThat(rig.admin.metric("schema_checks_total{result=\"unchanged\""))
                .isGreaterThan(1));

        Files.writeString(schema, V2);
        eventually(() -> assertThat(impala.columns(name)).containsExactly("id", "note"));
        rig.stop();
        Files.writeString(schema, V1);
        rig.start();

        eventually(() -> assertThat(impala.columns(name)).containsExactly("id"));
    }

    @Test
    void aSchemaFileThatComesLateCausesARefresh() throws Exception {
        Path schema = Files.writeString(folder.resolve("1.avsc"), V1);
        table.putToParameters(URL_KEY, "file:" + schema);
        createTable();
        Files.delete(schema);
        startGuard(NO_FILES);
        eventually(() -> assertThat(rig.admin.metric("schema_checks_total{result=\"failed\""))
                .isGreaterThan(2));

        Files.writeString(schema, V2);

        eventually(() -> assertThat(impala.columns(name)).containsExactly("id", "note"));
    }

    @Test
    void aChangeThatWentAroundTheGuardIsFoundAtTheNextListing() throws Exception {
        watch(NO_FILES);
        table.getSd().addToCols(new FieldSchema("extra", "int", null));
        rig.direct().api().alter_table(DB, name, table);

        rig.restart();

        eventually(() -> assertThat(impala.columns(name)).containsExactly("id", "extra"));
        rig.direct().api().drop_table(DB, name, false);
        rig.restart();
        eventually(() -> assertThat(impala.knows(name)).isFalse());
    }

    @Test
    void aNewTableThatImpalaCannotFindAtFirstIsInvalidatedAgain() throws Exception {
        store(HourlyTable.draft(DB, name + "_other", "file:" + folder.resolve("other"), ""));
        startGuard(NO_FILES);
        impala.blindInvalidations.set(1);

        rig.api().create_table(table);

        eventually(() -> assertThat(impala.knows(name)).isTrue());
    }

    @Test
    void refreshOfATableThatImpalaDoesNotKnowBecomesInvalidate() throws Exception {
        store(table);
        startGuard(NO_FILES);

        rig.api().add_partition(partition("1", "a"));

        awaitVisible("day=d/hour=1:a.avro");
        assertThat(impala.statements())
                .containsExactly("REFRESH t PARTITION (day='d', hour='1')", "INVALIDATE METADATA t");
    }

    @Test
    void dropOfATableThatImpalaNeverKnewIsDone() throws Exception {
        store(table);
        startGuard(NO_FILES);

        rig.api().drop_table(DB, name, false);

        eventually(() -> assertThat(page()).contains("Table not found"));
        rig.admin.awaitMetric("freshness_pending", 0);
        assertThat(impala.statements()).hasSize(1);
    }

    @Test
    void aDryRunRecordsAndSendsNothing() throws Exception {
        createTable();
        rig = newRig(impalaSetting().replace("}", ", dry-run: true}"));
        rig.setPolicy(policy(NO_FILES));

        AvroTables.setParameter(rig.api(), name, "touched", "yes");

        eventually(() -> assertThat(rig.admin.json("/api/v1/statements").toString())
                .contains("REFRESH `risk`.`" + name + "`", "dry-run"));
        assertThat(impala.statements()).isEmpty();
    }
}
