package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ELEVEN;
import static io.hmsguard.testing.Metastores.TEN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ticker;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Schemas;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** All of {@link ReleasedState} is there for today's guard and commands. Its tokens are tried where there is a KDC. */
class ReleasedStateTest {
    private static final String REFRESH = "REFRESH `logs`.`clicks` PARTITION (`desk`='desk000', `day`='%s')";

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TEN, ELEVEN);

    @TempDir
    Path folder;

    private Path settings;
    private Guard guard;
    private AdminClient admin;

    ReleasedStateTest() throws Exception {}

    /** What an admin does between the old guard's stop and the new one's start. */
    void prepare(Path settingsFile) throws Exception {}

    @BeforeEach
    void upgrade() throws Exception {
        ReleasedState.copyTo(folder);
        ReleasedState.makeWarehouse(folder, metastore);
        ReleasedState.roll(folder, "2020-01-02", "while-stopped.avro");
        Files.writeString(folder.resolve("policy.yaml"), ReleasedState.POLICY);
        settings = Files.writeString(folder.resolve("settings.yaml"), """
                listen: 127.0.0.1:0
                admin: {listen: 127.0.0.1:0}
                metastore: {uris: '%s'}
                policy: policy.yaml
                hadoop: {conf-dir: .}
                impala: {dry-run: true, min-interval: 10ms}
                """.formatted(Loopback.uri(metastore.port())));
        prepare(settings);
        guard = new Guard(
                Databases.settings(folder, Files.readString(settings)),
                InstantSource.offset(InstantSource.system(), Duration.between(Instant.now(), ReleasedState.TIME)),
                Ticker.systemTicker());
        guard.start();
        admin = new AdminClient("http://127.0.0.1:" + guard.adminPort());
        eventually(this::incidents);
    }

    @AfterEach
    void stop() {
        guard.close();
    }

    private List<JsonNode> incidents() throws Exception {
        return admin.incidents();
    }

    @Test
    void incidentsTalliesAndTraffic() throws Exception {
        assertThat(incidents())
                .map(incident -> Stream.of("id", "table", "user", "cause")
                        .map(field -> incident.get(field).asText())
                        .collect(Collectors.joining(" ")))
                .containsExactly(
                        "6e32792de8 risk.events ana incompatible-schema", "d068a0f0f1 risk.eleven zoë over-limit");
        assertThat(admin.get("/").body())
                .as("rankings, which are from the tallies")
                .contains("risk.ten", "risk.eleven", "ana", "zoë");

        Path stricter =
                Files.writeString(folder.resolve("stricter.yaml"), "{version: 1, partitions: {max-partitions: 9}}");
        JsonNode replay = Invocation.of(
                        "replay", "--config", settings, "--policy", stricter, "--since", "3650d", "--json")
                .json();
        assertThat(replay.get("listings").asInt()).isEqualTo(3);
        assertThat(replay.at("/newlyRefused/0/user").asText()).isEqualTo("ana");
        assertThat(replay.at("/newlyRefused/0/calls").asInt()).isEqualTo(2);
    }

    @Test
    void theSchemaHistoryStillJudges() throws Exception {
        assertThat(admin.get("/schemas/table?name=risk.events").body()).contains("ana", "note");
        // It reads the files of the current version, and not those of the first, which only the history holds.
        Path next = Files.writeString(
                folder.resolve("next.avsc"), Schemas.record(Schemas.ID, "{'name':'note','type':['null','string']}"));

        Invocation check = Invocation.of("schema", "check", "--config", settings, "--table", "risk.events", next);

        assertThat(check.out()).as(check.err()).contains("version 1");
        assertThat(check.status()).isOne();
    }

    @Test
    void whatWasDueAndWhatRolledMeanwhileAreRefreshed() {
        eventually(() -> assertThat(admin.json("/api/v1/statements").get("statements"))
                .map(entry -> entry.get("result").asText() + " "
                        + entry.get("statement").asText())
                .contains(
                        "dry-run " + REFRESH.formatted("2020-02-01"),
                        "failed " + REFRESH.formatted("2020-02-02"),
                        "dry-run " + REFRESH.formatted("2020-02-02"),
                        "dry-run " + REFRESH.formatted("2020-01-02"))
                .doesNotContain("dry-run " + REFRESH.formatted("2020-01-01")));
    }
}
