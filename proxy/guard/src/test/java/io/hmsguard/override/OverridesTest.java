package io.hmsguard.override;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.AbortTxnRequest;
import org.apache.hadoop.hive.metastore.api.CommitTxnRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.HeartbeatRequest;
import org.apache.hadoop.hive.metastore.api.OpenTxnRequest;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OverridesTest {
    private static final String API = "/api/v1/overrides";
    private static final String BLOCK = "'action': 'block', 'for': '2h', 'reason': 'It floods.', ";
    private static final String ALLOW = "'action': 'allow', 'for': '2h', 'reason': 'A backfill.', ";

    @AutoClose
    private final ScriptedMetastore metastore = Metastores.scripted();

    @AutoClose
    private final Rig rig = new Rig(metastore, "max-partitions: 10", "incidents: {audit-log: audit.jsonl}");

    OverridesTest() throws Exception {}

    @Test
    void aBlockReachesAnOpenConnectionSaysWhyAndUntilWhenAndExpires() throws Exception {
        var crawler = rig.as("crawler");
        crawler.get_all_databases();
        Instant end = rig.clock.instant().plus(Duration.ofHours(2)).truncatedTo(ChronoUnit.SECONDS);
        String id = rig.override(BLOCK + "'user': 'crawler '");
        metastore.forgetCalls();

        assertRefused(crawler::get_all_databases).contains("blocked user crawler until " + end, "It floods.");
        assertRefused(() -> crawler.get_partitions(DB, "small", ALL));
        assertThat(metastore.methods()).isEmpty();
        assertThat(rig.as("ann").get_all_databases()).contains(DB);
        rig.admin.awaitIncidents(1);
        for (String page : List.of("/", "/incidents", "/policy", "/changes", "/schemas", "/freshness")) {
            assertThat(rig.admin.get(page).body()).as(page).contains("Blocked: user crawler");
        }

        rig.clock.advance(Duration.ofHours(2));
        assertThat(crawler.get_all_databases()).contains(DB);
        assertThat(rig.admin.get("/").body()).doesNotContain("Blocked:");
        assertThat(rig.admin.json(API).get("overrides")).isEmpty();
        assertThat(rig.admin.json(API + "?all=true").findValuesAsText("state")).containsExactly("expired");
        eventually(() -> assertThat(rig.path("audit.jsonl")).exists());
        eventually(() -> assertThat(Files.readAllLines(rig.path("audit.jsonl")))
                .filteredOn(line -> line.startsWith("{\"type\":\"override\",\"id\":\"" + id))
                .satisfiesExactly(
                        made -> assertThat(made).contains("in-force"),
                        over -> assertThat(over).contains("expired")));
    }

    @Test
    void aBlockedCallerCanFinishItsTransactionsButBeginNone() throws Exception {
        metastore.on("unlock|heartbeat|commit_txn|abort_txn", call -> null);
        rig.override(BLOCK + "'address': '127.0.0.0/24'");
        var api = rig.as("etl");

        api.heartbeat(new HeartbeatRequest());
        api.unlock(new UnlockRequest(1));
        api.commit_txn(new CommitTxnRequest(1));
        api.abort_txn(new AbortTxnRequest(2));
        assertRefused(() -> api.open_txns(new OpenTxnRequest(1, "etl", "host")));
        assertThat(metastore.methods()).containsExactly("set_ugi", "heartbeat", "unlock", "commit_txn", "abort_txn");
    }

    @Test
    void everyPartOfAScopeMustMatch() throws Exception {
        rig.override(BLOCK + "'user': 'ann', 'table': 'risk.b*'");
        rig.override(BLOCK + "'user': 'bob', 'address': '192.0.2.7'");
        var ann = rig.as("ann");
        GetTablesRequest several = new GetTablesRequest(DB);
        several.setTblNames(List.of("small", "BIG"));

        assertRefused(() -> ann.get_table_req(new GetTableRequest(DB, "big")));
        assertRefused(() -> ann.get_table_objects_by_name_req(several));
        assertRefused(() -> ann.drop_database(DB, true, true));
        assertThat(ann.get_partitions(DB, "small", ALL)).hasSize(3);
        assertThat(rig.as("bob").get_partitions(DB, "big", (short) 1)).hasSize(1);
    }

    @Test
    void anAllowPacesOneCallerOnOneTableUntilItIsEnded() throws Exception {
        var etl = rig.as("etl");
        List<String> names = etl.get_partition_names(DB, "big", ALL);
        assertRefused(() -> etl.get_partitions(DB, "big", ALL));
        assertRefused(() -> etl.get_partitions_by_names(DB, "big", names));
        String id = rig.override(ALLOW + "'user': 'etl', 'table': 'risk.big'");

        assertThat(etl.get_partitions(DB, "big", ALL)).hasSize(50);
        assertThat(etl.get_partitions_by_names(DB, "big", names)).hasSize(50);
        eventually(() -> assertThat(
                        rig.admin.json("/api/v1/incidents?outcome=paced").findValuesAsText("rule"))
                .contains("override:allow"));
        assertRefused(() -> etl.get_partitions(DB, "eleven", ALL));
        assertRefused(() -> rig.as("ann").get_partitions(DB, "big", ALL));

        assertThat(rig.admin
                        .delete(API + "/" + id, "Authorization", rig.bearer())
                        .body())
                .contains("\"state\":\"ended\"");
        assertRefused(() -> etl.get_partitions(DB, "big", ALL));
        assertThat(rig.admin
                        .delete(API + "/nothing", "Authorization", rig.bearer())
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void anAllowLiftsNeitherABlockNorAWriteRule() throws Exception {
        rig.setPolicy("{version: 1, mode: observe, writes: {rules: [{name: production, mode: enforce, deny: drop}]}}");
        rig.override(ALLOW + "'table': 'risk.*'");
        rig.override(BLOCK + "'user': 'crawler'");

        assertRefused(() -> rig.as("ann").drop_table(DB, "big", true));
        assertRefused(() -> rig.as("crawler").get_partitions(DB, "big", ALL)).contains("blocked");
    }

    @Test
    void theFirstCallAfterARestartIsBlockedAndTheTokenStays() throws Exception {
        String bearer = rig.bearer();
        rig.override(BLOCK + "'user': 'crawler'");
        rig.restart();

        assertRefused(() -> rig.as("crawler").get_all_databases());
        assertThat(rig.bearer()).isEqualTo(bearer);
        assertThat(Files.getPosixFilePermissions(rig.path("state/admin.token")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void nothingChangesWithoutTheTokenEvenOnLoopback() throws Exception {
        String id = rig.override(BLOCK + "'user': 'crawler'");
        String json = "{" + (BLOCK + "'user': 'ann'").replace('\'', '"') + "}";
        String form = "action=block&user=ann&for=1h&reason=none";

        for (String[] headers : List.of(new String[0], new String[] {"Authorization", "Bearer " + Rig.TOKEN})) {
            assertThat(List.of(
                            rig.admin.post(API, json, headers),
                            rig.admin.post(API + "/", json, headers),
                            rig.admin.delete(API + "/" + id, headers),
                            rig.admin.post("/overrides", form, headers),
                            rig.admin.post("/overrides/" + id + "/end", "", headers)))
                    .allSatisfy(reply -> assertThat(reply.statusCode()).isEqualTo(401));
        }
        assertThat(rig.admin
                        .post(API, json, "Authorization", rig.bearer(), "Sec-Fetch-Site", "cross-site")
                        .statusCode())
                .isEqualTo(403);
        assertThat(rig.admin.get("/overrides?" + form).statusCode()).isEqualTo(200);
        assertThat(rig.admin.get("/overrides/" + id + "/end").statusCode()).isEqualTo(405);
        assertThat(rig.admin.json(API).findValuesAsText("id")).containsExactly(id);
    }

    @Test
    void aBadRequestNamesItsFaultAndMakesNothing() throws Exception {
        Map<String, String> faults = Map.ofEntries(
                Map.entry("", "JSON object"),
                Map.entry("{", "not valid JSON"),
                Map.entry("[".repeat(5000), "not valid JSON"),
                Map.entry("{" + BLOCK + "'user': 'a', 'user': 'b'}", "Duplicate"),
                Map.entry("{" + BLOCK + "'user': ' '}", "name a user, an address or a table"),
                Map.entry("{" + BLOCK + "'user': 'a', 'tabel': 'risk.big'}", "unknown key"),
                Map.entry("{" + BLOCK + "'user': ['a']}", "one string"),
                Map.entry("{" + BLOCK + "'user': 'etl*'}", "exact name"),
                Map.entry("{" + BLOCK + "'user': '" + "a".repeat(501) + "'}", "longer than"),
                Map.entry("{" + BLOCK + "'address': 'edge-1'}", "not an IP address"),
                Map.entry("{" + BLOCK + "'table': 'big'}", "DATABASE.TABLE"),
                Map.entry("{'action': 'kill', 'user': 'a'}", "block or allow"),
                Map.entry("{'action': 'block', 'user': 'a', 'reason': 'r'}", "for: missing"),
                Map.entry("{'action': 'block', 'user': 'a', 'for': '31d'}", "write a rule in the policy"),
                Map.entry("{'action': 'block', 'user': 'a', 'for': '1h'}", "reason: missing"));
        for (Map.Entry<String, String> fault : faults.entrySet()) {
            HttpResponse<String> reply =
                    rig.admin.post(API, fault.getKey().replace('\'', '"'), "Authorization", rig.bearer());
            assertThat(reply.statusCode()).as(reply.body()).isEqualTo(400);
            assertThat(reply.body()).contains(fault.getValue());
        }
        assertThat(rig.admin.json(API + "?all=true").get("overrides")).isEmpty();
    }
}
