package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Observe, suggest, replay, enforce: all while the guard runs. */
@Tag("engines")
class RolloutIT {
    private static final String OBSERVE = "{version: 1, mode: observe, partitions: {max-partitions: 3}}";

    /** Each is made by a user of its own, by whom a verdict is known. */
    private static final List<Client.Call> LISTINGS = List.of(
            api -> api.get_partitions(DB, "small", ALL),
            api -> api.get_partitions(DB, "ten", ALL),
            api -> api.get_partitions(DB, "eleven", ALL),
            api -> api.get_partitions(DB, "big", ALL),
            api -> api.get_partitions(DB, "big", (short) 20),
            api -> api.get_partitions_pspec(DB, "big", 11),
            api -> api.get_partitions_ps(DB, "big", List.of("desk001"), ALL),
            api -> api.get_partitions_by_filter(DB, "big", "desk < \"desk003\"", ALL),
            api -> api.get_partitions_by_names(DB, "big", BIG.partitionNames().subList(0, 11)),
            api -> api.get_partitions_by_names(DB, "ten", BIG.partitionNames()),
            api -> api.get_partition_names(DB, "big", ALL));

    private static Invocation replay(Rig rig, String policy, String... more) throws Exception {
        Path file = Files.writeString(rig.path("candidate.yaml"), policy);
        List<Object> args = new ArrayList<>(List.of("replay", "--config", rig.path("settings.yaml"), "--policy", file));
        args.addAll(List.of(more));
        return Invocation.of(args.toArray());
    }

    private static void awaitRecorded(Rig rig, int listings) {
        eventually(() -> assertThat(
                        replay(rig, OBSERVE, "--json").json().path("listings").asInt())
                .isEqualTo(listings));
    }

    private static List<String> refusedUsers(Rig rig) throws Exception {
        List<String> refused = new ArrayList<>();
        for (int i = 0; i < LISTINGS.size(); i++) {
            try (Client client = rig.connect()) {
                client.api().set_ugi("user" + i, new ArrayList<>());
                if (new String(client.replyTo(LISTINGS.get(i)), UTF_8).contains("hms-guard: refused")) {
                    refused.add("user" + i);
                }
            }
        }
        return refused;
    }

    @Test
    void replayGivesEveryServedListingTheVerdictThatTheGuardThenGives() throws Exception {
        try (Rig rig = new Rig("")) {
            rig.setPolicy(OBSERVE);
            assertThat(refusedUsers(rig)).isEmpty();
            awaitRecorded(rig, LISTINGS.size());
            List<String> policies = List.of(
                            "max-partitions: 2",
                            "max-partitions: 10",
                            "max-partitions: 11, max-names: 49",
                            "max-partitions: 20",
                            "max-partitions: 49",
                            "max-partitions: 3, rules: [{name: a, users: [user3, user7], over-limit: pace}, {name: b, tables: '*.?en', max-partitions: 10}]")
                    .stream()
                    .map(keys -> "{version: 1, partitions: {" + keys + "}}")
                    .toList();
            List<Invocation> replays = new ArrayList<>();
            for (String policy : policies) {
                replays.add(replay(rig, policy, "--json"));
            }

            for (int i = 0; i < policies.size(); i++) {
                rig.setPolicy(policies.get(i));
                rig.clock.advance(Duration.ofMinutes(2));
                JsonNode forecast = replays.get(i).json();

                assertThat(replays.get(i).status()).isOne();
                assertThat(forecast.get("unknown")).isEmpty();
                assertThat(forecast.get("newlyRefused").findValuesAsText("user"))
                        .as(policies.get(i))
                        .containsExactlyInAnyOrderElementsOf(refusedUsers(rig));
            }
        }
    }

    @Test
    void aScanInBatchesThatWasWithinTheLimitIsReplayedAtItsWholeSize() throws Exception {
        try (Rig rig = new Rig("max-partitions: 100")) {
            for (List<String> batch : Lists.partition(rig.api().get_partition_names(DB, "big", ALL), 10)) {
                rig.api().get_partitions_by_names(DB, "big", batch);
            }
            awaitRecorded(rig, 6);

            assertThat(replay(rig, "{version: 1, partitions: {max-partitions: 49}}")
                            .out())
                    .contains("Newly refused: 1")
                    .doesNotContain("unknown");
            assertThat(replay(rig, "{version: 1, partitions: {max-partitions: 50}}")
                            .out())
                    .contains("Unchanged: 6");
        }
    }

    @Test
    void replaySaysUnknownWhereOnlyALowerBoundWasRecorded() throws Exception {
        try (Rig rig = new Rig("max-partitions: 10")) {
            assertRefused(() -> rig.as("bounded").get_partitions(DB, "big", ALL));
            assertRefused(() -> rig.as("counted").get_partitions_by_filter(DB, "big", "desk < \"desk002\"", ALL));
            awaitRecorded(rig, 2);

            Invocation run = replay(rig, "{version: 1, partitions: {max-partitions: 30}}");

            assertThat(run.status()).isZero();
            assertThat(run.out())
                    .containsSubsequence(
                            "Newly passed: 1", "counted", "20", "unknown", "bounded", "over 10", "Unchanged: 0");
        }
    }

    @Test
    void aSuggestedPolicyPassesCheckPacesRegularJobsAndKeepsNamesAsText() throws Exception {
        String hostile = "x\"]\n  over-limit: pace # é";
        String unusual = "CORP\\zoë: #1";
        try (Rig rig = new Rig("")) {
            rig.setPolicy(OBSERVE);
            var reports = rig.as("reports");
            for (int i = 0; i < 600; i++) {
                reports.get_partitions(DB, "small", (short) 0);
            }
            rig.as(hostile).get_partitions(DB, "wide", ALL);
            rig.as(unusual).get_partitions(DB, "wide", ALL);
            for (int hour = 0; hour < 3; hour++) {
                rig.as("etl").get_partitions(DB, "wide", ALL);
                rig.clock.advance(Duration.ofHours(1));
            }
            awaitRecorded(rig, 605);

            Invocation suggested = Invocation.of("suggest", "--state-dir", rig.path("state"));

            assertThat(Invocation.of("check", Files.writeString(rig.path("suggested.yaml"), suggested.out()))
                            .status())
                    .isZero();
            assertThat(suggested.out())
                    .contains("max-partitions: 1000", "# Regular", "# Occasional", "no rule can name");
            assertThat(replay(rig, suggested.out(), "--json")
                            .json()
                            .get("newlyRefused")
                            .findValuesAsText("user"))
                    .containsExactlyInAnyOrder(hostile, unusual);
        }
    }
}
