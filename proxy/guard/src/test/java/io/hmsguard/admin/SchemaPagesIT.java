package io.hmsguard.admin;

import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.Schemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchemaPagesIT extends WithBrowser {
    @TempDir
    Path root;

    @BeforeEach
    void start() throws Exception {
        rig = new Rig("");
        rig.setPolicy("version: 1\nschemas: {roots: '" + root + "', inline: true, recheck: 1s}");
    }

    /** Makes a table whose file has its name, and lets the guard see it. */
    private String tableWith(String schema) throws Exception {
        Table table = AvroTables.draft();
        write(table.getTableName(), schema);
        table.putToParameters(
                Schemas.URL_KEY, root.resolve(table.getTableName() + ".avsc").toString());
        AvroTables.read(rig.api(), AvroTables.store(table));
        return table.getTableName();
    }

    private void write(String table, String schema) throws IOException {
        Files.writeString(root.resolve(table + ".avsc"), schema);
    }

    private void overwrite(String table, String schema) throws IOException {
        awaitPage(historyOf(table), "main", "Version 1");
        write(table, schema);
    }

    private static String historyOf(String table) {
        return PageLinks.schema(DB + "." + table);
    }

    @Test
    void aDefaultThatDoesNotFitItsTypeIsNotGreen() throws Exception {
        String table = tableWith(Schemas.V1);

        overwrite(table, Schemas.record(Schemas.ID, "{'name':'referrer','type':'string','default':null}"));

        awaitPageAsTimePasses(
                historyOf(table), "#history", "Version 2", "incompatible", "Invalid default for field referrer");
        assertThat(browser.count("#history .added, #history .served")).isZero();
        open("/schemas");
        assertThat(browser.text("main")).contains("flawed").doesNotContain("fresh");
        assertWholeOnSmallScreens("/schemas", table, "incompatible", "flawed");
        assertWholeOnSmallScreens("/policy", "Schema rules");
    }

    @Test
    void aRestartForgetsNoFaultAndNoLastGoodSchema() throws Exception {
        String incompatible = tableWith(Schemas.V1);
        String broken = tableWith(Schemas.V2);
        String neverGood = tableWith("{");
        String changedMeanwhile = tableWith(Schemas.V1);
        overwrite(incompatible, Schemas.BREAKING);
        overwrite(broken, "{");
        awaitPageAsTimePasses("/schemas", "#tables", "incompatible", "stale", "unusable");

        rig.restart();

        rig.admin.awaitMetric("schemas_incompatible", 1);
        rig.admin.awaitMetric("schemas_failing", 2);
        open("/schemas");
        assertThat(browser.text("#tiles"))
                .containsPattern("Stale or unusable\\s+2")
                .containsPattern("Incompatible\\s+1");
        open(historyOf(broken));
        assertThat(browser.text("#history")).contains("stale").doesNotContain("never");
        assertThat(AvroTables.read(rig.api(), broken).getParameters().get(Schemas.LITERAL_KEY))
                .contains("note");

        open("/schemas?q=" + neverGood);
        browser.follow("#tables a");
        assertThat(browser.text("main")).contains(neverGood, "No version yet", "not valid JSON");

        write(changedMeanwhile, Schemas.BREAKING);
        awaitPageAsTimePasses(historyOf(changedMeanwhile), "#history", "Version 2", "incompatible");
    }

    @Test
    void aTableThatIsDroppedOrMendedAroundTheGuardRaisesNoAlert() throws Exception {
        String dropped = tableWith(Schemas.V1);
        String mended = tableWith("{");
        overwrite(dropped, "{");
        awaitPageAsTimePasses("/schemas", "#tables", "stale", "unusable");

        rig.direct().api().drop_table(DB, dropped, false);
        AvroTables.setParameter(
                rig.direct().api(), mended, Schemas.URL_KEY, Files.writeString(root.resolve("2.avsc"), Schemas.V1));

        awaitPageAsTimePasses(historyOf(dropped), "#history", "no longer has this table", "Version 1");
        rig.admin.awaitMetric("schemas_failing", 0);
        rig.restart();
        awaitPage("/schemas", "#tables", mended, "fresh");
        assertThat(browser.text("main")).doesNotContain(dropped + ".avsc");
    }

    @Test
    void aDifferenceNamesWhatChangedAndNothingElse() throws Exception {
        List<String> fields = new ArrayList<>(IntStream.range(0, 30)
                .mapToObj(i -> "{'name':'f" + i + "','type':['null','int']}")
                .toList());
        String table = tableWith(Schemas.record(fields.toArray(String[]::new)));
        fields.remove(0);
        fields.set(4, "{'name':'f5','type':'int'}");
        fields.add(fields.remove(1));

        overwrite(table, Schemas.record(fields.toArray(String[]::new)));

        awaitPageAsTimePasses(historyOf(table), "#history", "Version 2");
        assertThat(browser.text(".differences").lines())
                .containsExactlyInAnyOrder("- f0 int", "~ f5 optional -> required", "~ f2 position 3 -> position 29");
    }
}
