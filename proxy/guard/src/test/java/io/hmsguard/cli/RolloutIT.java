package io.hmsguard.cli;

import static io.hmsguard.cli.RolloutTest.OBSERVE;
import static io.hmsguard.cli.RolloutTest.awaitRecorded;
import static io.hmsguard.cli.RolloutTest.replay;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Replayed verdicts, compared with those that the guard gives in front of a real metastore. */
@Tag("engines")
class RolloutIT {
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
}
