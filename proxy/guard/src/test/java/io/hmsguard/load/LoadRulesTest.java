package io.hmsguard.load;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.ScriptedCall;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadRulesTest extends WithBusyMetastore {
    LoadRulesTest() throws Exception {}

    @Test
    void callsOverTheRateWaitAndOtherUsersDoNot() throws Exception {
        setLoad("rules: [{name: crawler, users: [crawler], max-rate: 1}]");
        rig.as("crawler").get_all_databases();
        Future<List<String>> second = rig.inBackground(() -> rig.as("crawler").get_all_databases());
        rig.admin.awaitMetric("calls_waiting", 1);
        assertThat(rig.as("analyst").get_all_databases()).containsExactly(DB);
        assertThat(second).isNotDone();

        rig.clock.advance(Duration.ofSeconds(1));

        assertThat(second.get()).containsExactly(DB);
        JsonNode incident = rig.admin.awaitIncidents(1).get(0);
        assertThat(incident.get("reason").asText())
                .contains("more than 1 calls a second, the limit of rule \"crawler\"");
        assertThat(rig.admin.get("/policy").body()).contains("users crawler");
    }

    @Test
    void aCallThatTheRateWouldDelayPastMaxWaitIsRefusedAtOnce() throws Exception {
        setLoad("max-wait: 500ms, max-rate: 1");
        var api = rig.api();
        api.get_all_databases();

        assertRefused(api::get_all_databases).contains("would wait more than 500ms");

        rig.clock.advance(Duration.ofSeconds(1));
        assertThat(api.get_all_databases()).containsExactly(DB);
    }

    @Test
    void aRuleWithTablesLeavesOtherCallsAlone() throws Exception {
        setLoad("max-wait: 1ms, rules: [{name: hot, tables: ['*.t*', '*.*g'], max-rate: 1}]");
        var api = rig.api();
        api.get_table_req(new GetTableRequest(DB, "ten"));

        assertRefused(() -> api.get_table_req(new GetTableRequest(DB, "big"))).contains("a read of risk.big");
        assertThat(api.get_table_req(new GetTableRequest(DB, "small")).getTable())
                .isNotNull();
        assertThat(api.get_all_databases()).containsExactly(DB);
    }

    @Test
    void aConnectionOverTheLimitIsToldWhyAndClosed() throws Exception {
        setLoad("rules: [{name: pool, users: ['(none)'], max-connections: 1}]");
        Client first = rig.connect();
        first.api().get_all_databases();
        Client second = rig.connect();

        assertRefused(second.api()::get_all_databases)
                .contains("1 connections open already, the limit of rule \"pool\"");
        assertThat(second.socket().getInputStream().read()).isEqualTo(-1);
        assertThat(first.api().get_all_databases()).containsExactly(DB);

        first.close();
        second.close();
        rig.admin.awaitMetric("connections", 0);
        assertThat(rig.api().get_all_databases()).containsExactly(DB);
    }

    @Test
    void aRuleOnTrialOnlyRecords() throws Exception {
        setLoad("rules: [{name: trial, mode: observe, max-rate: 1, max-connections: 1}]");

        for (int i = 0; i < 3; i++) {
            assertThat(rig.api().get_all_databases()).containsExactly(DB);
        }

        assertThat(rig.admin.awaitIncidents(2))
                .map(incident -> incident.get("outcome").asText() + " "
                        + incident.get("cause").asText())
                .containsExactlyInAnyOrder("would-hold-back over-rate", "would-refuse over-connections");
    }

    @Test
    void aHighPriorityCallerGoesFirst() throws Exception {
        setLoad("rules: [{name: board, users: [board], priority: high}]");
        HeldCalls held = takeEverySeat();
        HeldCalls next = metastore.hold("get_all_tables");
        rig.as("analyst").send_get_all_tables(DB);
        rig.admin.awaitMetric("calls_waiting", 1);
        rig.as("board").send_get_all_tables(DB);
        rig.admin.awaitMetric("calls_waiting", 2);

        held.letOnePass();

        next.awaitArrivals(1);
        assertThat(metastore.calls()).last().extracting(ScriptedCall::user).isEqualTo("board");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-bytes-in-flight: 128     | load.max-bytes-in-flight: "128" is not a size
            max-bytes-in-flight: 64KB    | load.max-bytes-in-flight: "64KB" is too little
            max-wait: soon               | load.max-wait: "soon" is not a duration
            max-rate: 0                  | load.max-rate: "0" is not a limit
            max-connections: -1          | load.max-connections: "-1" is not a limit
            priority: urgent             | load.priority: "urgent" is not a choice here; write low or normal or high
            """)
    void aBadValueIsAnErrorWithItsLine(String line, String problem) {
        assertThatThrownBy(() -> rig.setPolicy("version: 1\nload:\n  " + line + "\n"))
                .hasMessageContaining("policy.yaml:3: " + problem);
    }
}
