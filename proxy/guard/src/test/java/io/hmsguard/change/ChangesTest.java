package io.hmsguard.change;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.InMemoryCatalog;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Refusals;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.DropPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.RequestPartsSpec;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ChangesTest {
    @AutoClose
    private final ScriptedMetastore metastore = Metastores.scripted();

    @AutoClose
    private final Rig rig = new Rig(metastore, "", "incidents: {audit-log: audit.jsonl, max-count: 5}");

    ChangesTest() throws Exception {}

    private void awaitChanges(String query, String... expected) {
        eventually(() -> assertThat(rig.admin.changes(query))
                .map(change -> Stream.of("user", "method", "table", "outcome")
                        .map(key -> change.get(key).asText())
                        .collect(Collectors.joining(" ")))
                .containsExactly(expected));
    }

    @Test
    void eachOutcomeIsRecordedWithItsCallerAndSurvivesARestart() throws Exception {
        rig.setPolicy("{version: 1, writes: {rules: [{name: production, tables: risk.big, deny: drop}]}}");
        rig.as("ann").get_all_tables(DB);
        rig.as("ann").drop_table(DB, "small", true);
        String refusal = refusalOf(() -> rig.as("bob").drop_table(DB, "big", true));
        metastore.once("drop_table", ScriptedMetastore.fails(new MetaException("it is in use")));
        assertThatThrownBy(() -> rig.as("cy").drop_table(DB, "ten", true)).hasMessage("it is in use");
        metastore.once("drop_table", ScriptedMetastore.HANG_UP);
        assertThatThrownBy(() -> rig.as("di").drop_table(DB, "ten", true)).isInstanceOf(TTransportException.class);
        rig.restart();

        awaitChanges(
                "",
                "di drop_table risk.ten unknown",
                "cy drop_table risk.ten failed",
                "bob drop_table risk.big denied",
                "ann drop_table risk.small passed");
        List<JsonNode> changes = rig.admin.changes("");
        assertThat(changes.get(1).get("reason").asText()).isEqualTo("it is in use");
        assertThat(changes.get(2).get("incident").asText()).isEqualTo(Refusals.incidentIn(refusal));
        assertThat(changes.get(3).get("address").asText()).isEqualTo("127.0.0.1");
        assertThat(Files.readAllLines(rig.path("audit.jsonl")))
                .filteredOn(line -> line.startsWith("{\"type\":\"change\""))
                .hasSize(4);
    }

    @Test
    void aCallIsOnRecordWhileItRuns() throws Exception {
        try (HeldCalls held = metastore.hold("drop_table")) {
            Future<?> drop = rig.inBackground(() -> {
                rig.as("ann").drop_table(DB, "small", true);
                return null;
            });
            awaitChanges("", "ann drop_table risk.small unknown");
            held.close();
            drop.get();
        }
        awaitChanges("", "ann drop_table risk.small passed");
    }

    @Test
    void partitionWritesShareARowButNotALineOfTheAuditLog() throws Exception {
        var etl = rig.as("etl");
        for (int day = 0; day < 40; day++) {
            etl.add_partitions(List.of(
                    Metastores.BIG.toPartition(List.of("a", "d" + day), InMemoryCatalog.WAREHOUSE),
                    Metastores.BIG.toPartition(List.of("b", "d" + day), InMemoryCatalog.WAREHOUSE)));
        }

        eventually(() -> assertThat(rig.admin.changes("")).singleElement().satisfies(sum -> {
            assertThat(sum.get("calls").asInt()).isEqualTo(40);
            assertThat(sum.get("partitions").asInt()).isEqualTo(80);
            assertThat(sum.get("detail").asText()).startsWith("a/d0, b/d0, a/d1");
        }));
        eventually(() -> assertThat(rig.path("audit.jsonl")).exists().content().hasLineCount(40));
    }

    @Test
    void icebergCommitsShareARowUntilTheColumnsChangeAndPushOutNoDdl() throws Exception {
        rig.as("ann").drop_table(DB, "small", true);
        var stream = rig.as("stream");
        Table table = metastore.catalog.table(DB, "ten").deepCopy();
        table.putToParameters("table_type", "ICEBERG");
        for (int version = 1; version <= 40; version++) {
            if (version == 31) {
                table.getSd().addToCols(new FieldSchema("added", "string", null));
            }
            table.putToParameters("previous_metadata_location", (version - 1) + ".json");
            table.putToParameters("metadata_location", version + ".json");
            rig.clock.advance(Duration.ofMillis(1));
            stream.alter_table(DB, "ten", table);
        }
        table.setTableName("renamed");
        stream.alter_table(DB, "ten", table);

        eventually(() -> assertThat(rig.admin.changes(""))
                .map(change -> Stream.of("method", "to", "calls", "detail")
                        .map(key -> change.get(key).asText())
                        .collect(Collectors.joining(" ")))
                .containsExactly(
                        "alter_table risk.renamed 1 ",
                        "alter_table null 10 Iceberg commit",
                        "alter_table null 30 Iceberg commit",
                        "drop_table null 1 deleteData"));
        eventually(() -> assertThat(rig.path("audit.jsonl")).exists().content().hasLineCount(42));
    }

    @Test
    void aTableIsFoundByEitherNameAndByTheDropOfItsDatabase() throws Exception {
        metastore.on("drop_database", call -> null);
        Table renamed = metastore.catalog.table(DB, "small").deepCopy();
        renamed.setTableName("tiny");
        rig.as("ann").alter_table(DB, "small", renamed);
        rig.clock.advance(Duration.ofHours(2));
        rig.as("<b>bob").drop_database(DB, true, true);
        String rename = "ann alter_table risk.small passed";
        String drop = "<b>bob drop_database risk passed";

        awaitChanges("?table=Risk.Tiny%20", drop, rename);
        awaitChanges("?table=risk.big", drop);
        awaitChanges("?table=small", rename);
        awaitChanges("?user=ann", rename);
        awaitChanges("?period=1h", drop);
        awaitChanges("?q=cascade+BOB", drop);
        awaitChanges("?q=%25");
        awaitChanges(
                "?limit=1&after="
                        + rig.admin.json("/api/v1/changes?limit=1").get("next").asText(),
                rename);
        assertThat(rig.admin.get("/changes").body()).contains("&lt;b&gt;bob").doesNotContain("<b>");
        for (String bad : List.of("period=soon", "outcome=maybe", "after=x", "limit=0")) {
            assertThat(rig.admin.get("/api/v1/changes?" + bad).statusCode())
                    .as(bad)
                    .isEqualTo(400);
        }
    }

    @Test
    void changesArePrunedByCountAndByAge() throws Exception {
        metastore.on("drop_table", call -> null);
        for (int i = 0; i < 8; i++) {
            rig.api().drop_table(DB, "t" + i, true);
        }
        eventually(() -> assertThat(rig.admin.changes("")).hasSize(8));

        rig.clock.advance(Duration.ofMinutes(2));
        eventually(() -> assertThat(rig.admin.changes(""))
                .map(change -> change.get("table").asText())
                .containsExactly("risk.t7", "risk.t6", "risk.t5", "risk.t4", "risk.t3"));
        rig.clock.advance(Duration.ofDays(30));
        awaitChanges("");
    }

    @Test
    void aClientThatIsDeniedAgainAndAgainErasesNoHistory() throws Exception {
        rig.setPolicy("{version: 1, writes: {rules: [{name: production, tables: risk.big, deny: drop}]}}");
        rig.as("ann").drop_table(DB, "small", true);
        for (int i = 0; i < 8; i++) {
            refusalOf(() -> rig.as("bob").drop_table(DB, "big", true));
        }
        eventually(() -> assertThat(rig.admin.changes("")).hasSize(9));

        rig.clock.advance(Duration.ofMinutes(2));

        String denied = "bob drop_table risk.big denied";
        awaitChanges("", denied, denied, denied, "ann drop_table risk.small passed");
    }

    @Test
    void aDropOfManyPartitionsIsOnRecordWhileItRunsAndItsErrorKeepsNoPassword() throws Exception {
        metastore.on(
                "drop_partitions_req",
                ScriptedMetastore.fails(new MetaException("cannot delete s3a://key:se/cret@bucket/day=1")));
        try (HeldCalls held = metastore.hold("drop_partitions_req")) {
            rig.as("ann")
                    .send_drop_partitions_req(
                            new DropPartitionsRequest(DB, "ten", RequestPartsSpec.names(List.of("day=1"))));
            awaitChanges("", "ann drop_partitions_req risk.ten unknown");
        }

        awaitChanges("", "ann drop_partitions_req risk.ten failed");
        assertThat(rig.admin.changes("").get(0).get("reason").asText())
                .isEqualTo("cannot delete s3a://...@bucket/day=1");
    }

    @Test
    void aNameThatNoDatabaseTakesHoldsUpNoOtherChange() throws Exception {
        metastore.on("drop_table", call -> null);
        rig.as("a\0b").drop_table(DB, "c\0" + "d".repeat(2000), true);
        rig.as("ann").drop_table(DB, "small", true);

        eventually(() -> assertThat(rig.admin.changes("")).hasSize(2));
    }

    @Test
    void aLockedStoreDelaysNoCallAndLosesNoChange() throws Exception {
        try (AutoCloseable lock = rig.lockStore()) {
            rig.as("ann").drop_table(DB, "small", true);
            assertThat(rig.admin.changes("")).isEmpty();
        }
        awaitChanges("", "ann drop_table risk.small passed");
    }
}
