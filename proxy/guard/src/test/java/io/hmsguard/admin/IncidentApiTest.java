package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Refusals.incidentIn;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.testing.Rig;
import java.io.StringReader;
import java.nio.file.Files;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IncidentApiTest {
    private Rig rig;

    @BeforeEach
    void start() throws Exception {
        rig = Rig.scripted("max-partitions: 10", "incidents: {audit-log: audit.jsonl}");
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
    }

    private List<String> users(String query) throws Exception {
        return rig.admin.json("/api/v1/incidents?" + query).findValuesAsText("user");
    }

    @Test
    void requestsThatFailGiveTheirTurnBack() throws Exception {
        try (Rig own = Rig.scripted("")) {
            for (int i = 0; i < 50; i++) {
                assertThat(own.admin.get("/api/v1/incidents/unknown").statusCode())
                        .isEqualTo(404);
                assertThat(own.admin.get("/no-such-route").statusCode()).isEqualTo(404);
            }
        }
    }

    @Test
    void anIncidentHasItsFactsInTheApiAndTheAuditLog() throws Exception {
        String id = incidentIn(
                refusalOf(() -> rig.as("etl").get_partitions_by_filter(DB, "big", "desk < \"desk002\"", ALL)));

        JsonNode expected =
                new JsonMapper().readTree("""
                {"id": "%s", "firstSeen": "%2$s", "lastSeen": "%2$s", "outcome": "refused", "cause": "over-limit",
                 "table": "risk.big", "user": "etl", "identity": "claimed", "address": "127.0.0.1", "rule": "default",
                 "method": "get_partitions_by_filter", "selection": "desk < \\"desk002\\"", "size": 20, "sizeIsExact": true,
                 "limit": 10, "calls": 1,
                 "reason": "it reads more than 10 partitions, the default limit. Filter on the partition keys (desk, day)."}
                """.formatted(id, rig.clock.instant().truncatedTo(ChronoUnit.MILLIS)));
        assertThat(rig.admin.awaitIncidents(1)).containsExactly(expected);
        assertThat(rig.admin.json("/api/v1/incidents/" + id)).isEqualTo(expected);
        eventually(() -> assertThat(rig.path("audit.jsonl")).content().isEqualTo(expected + "\n"));
    }

    @Test
    void filtersAndPages() throws Exception {
        for (String user : List.of("a_b", "axb", "100%", "etl")) {
            assertRefused(() -> rig.as(user).get_partitions(DB, user.equals("etl") ? "eleven" : "big", ALL));
            rig.clock.advance(Duration.ofMinutes(40));
        }
        rig.admin.awaitIncidents(4);

        assertThat(users("table=RISK.eleven")).containsExactly("etl");
        assertThat(users("user=axb&rule=default&outcome=Refused")).containsExactly("axb");
        assertThat(users("q=A_B")).containsExactly("a_b");
        assertThat(users("q=%25")).containsExactly("100%");
        assertThat(users("q=%27+OR+1%3D1+--")).isEmpty();
        assertThat(users("period=1h")).containsExactly("etl");
        JsonNode first = rig.admin.json("/api/v1/incidents?limit=3");
        assertThat(first.findValuesAsText("user")).containsExactly("etl", "100%", "axb");
        assertThat(users("limit=3&after=" + first.get("next").asText())).containsExactly("a_b");
    }

    @Test
    void badParametersAreNamed() throws Exception {
        for (String query : List.of("limit=0", "limit=x", "outcome=gone", "period=2y", "after=x")) {
            var response = rig.admin.get("/api/v1/incidents?" + query);

            assertThat(response.statusCode()).as(query).isEqualTo(400);
            assertThat(new JsonMapper().readTree(response.body()).get("error").asText())
                    .isNotBlank();
        }
        assertThat(rig.admin.get("/api/v1/incidents/nope").statusCode()).isEqualTo(404);
    }

    @Test
    void usersTextStaysTextInTheCsvAndTheAuditLog() throws Exception {
        List<String> users = List.of("=cmd|'/c calc'!A0", "+SUM(1)", "two\nlines, \"quoted\"", "<b>");
        for (String user : users) {
            assertRefused(() -> rig.as(user).get_partitions(DB, "big", ALL));
        }
        rig.admin.awaitIncidents(4);

        List<CSVRecord> rows = CSVFormat.RFC4180
                .builder()
                .setHeader()
                .get()
                .parse(new StringReader(rig.admin.get("/incidents.csv").body()))
                .getRecords();

        assertThat(rows)
                .map(row -> row.get("user"))
                .containsExactlyInAnyOrder("'" + users.get(0), "'" + users.get(1), users.get(2), users.get(3));
        eventually(() -> assertThat(Files.readAllLines(rig.path("audit.jsonl"))).hasSize(4));
    }
}
