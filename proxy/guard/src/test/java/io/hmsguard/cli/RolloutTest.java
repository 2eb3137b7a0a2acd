package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Observe, suggest, replay, enforce: all while the guard runs. */
class RolloutTest {
    static final String OBSERVE = "{version: 1, mode: observe, partitions: {max-partitions: 3}}";

    static Invocation replay(Rig rig, String policy, String... more) throws Exception {
        Path file = Files.writeString(rig.path("candidate.yaml"), policy);
        List<Object> args = new ArrayList<>(List.of("replay", "--config", rig.path("settings.yaml"), "--policy", file));
        args.addAll(List.of(more));
        return Invocation.of(args.toArray());
    }

    static void awaitRecorded(Rig rig, int listings) {
        eventually(() -> assertThat(
                        replay(rig, OBSERVE, "--json").json().path("listings").asInt())
                .isEqualTo(listings));
    }

    @Test
    void aScanInBatchesThatWasWithinTheLimitIsReplayedAtItsWholeSize() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 100")) {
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
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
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
    void aSuggestedPolicyPassesCheckExemptsNobodyAndKeepsNamesAsText() throws Exception {
        String hostile = "x\"]\n  over-limit: pace # é";
        String unusual = "CORP\\zoë: #1";
        try (Rig rig = Rig.scripted("")) {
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
                    .containsExactlyInAnyOrder(hostile, unusual, "etl");
        }
    }
}
