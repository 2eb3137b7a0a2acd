package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The commands that ask a running guard. */
class OnCallCommandsTest {
    private static Invocation run(Rig rig, Object... args) {
        return Invocation.of(Stream.concat(Arrays.stream(args), Stream.of("--state-dir", rig.path("state")))
                .toArray());
    }

    @Test
    void theyFindTheGuardAndItsTokenByTheStateFolder() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            Invocation block = run(rig, "block", "--user", "crawler", "--for", "2h", "--reason", "It floods.");
            assertThat(block.out()).as(block.err()).startsWith("Blocked user crawler until ");
            assertRefused(() -> rig.as("crawler").get_all_databases());
            run(rig, "allow", "--user", "etl", "--table", "risk.big", "--for", "1h", "--reason", "A backfill.");
            assertThat(rig.as("etl").get_partitions(DB, "big", ALL)).hasSize(50);
            assertThat(run(rig, "overrides").out())
                    .containsSubsequence("block", "user crawler", "It floods.", "allow", "user etl on risk.big");

            String id = block.out().strip().replaceFirst("(?s).* ", "");
            assertThat(run(rig, "overrides", "--end", id).out()).contains("user crawler ended at");
            rig.as("crawler").drop_table(DB, "small", true);
            assertThat(run(rig, "overrides", "--all", "--json").json().findValuesAsText("state"))
                    .containsExactly("in-force", "ended");
            eventually(() -> assertThat(run(rig, "changes", "--table", "risk.small", "--since", "2d")
                            .out())
                    .containsSubsequence("crawler", "127.0.0.1", "drop_table", "risk.small", "passed"));
        }
    }

    @Test
    void theTokenIsNotSentToThePortOfAGuardThatHasStopped() throws Exception {
        try (Rig rig = Rig.scripted("")) {
            Path note = rig.path("state/admin-location");
            Files.writeString(note, Files.readAllLines(note).get(0) + "\n" + Integer.MAX_VALUE);

            assertThat(run(rig, "overrides").err()).contains("has stopped. Start it, or pass --admin");
        }
    }

    @Test
    void topShowsWhoHoldsTheMetastoreByAnyMethod() throws Exception {
        try (ScriptedMetastore metastore = Metastores.scripted();
                Rig rig = new Rig(metastore, "", "");
                HeldCalls held = metastore.hold("get_all_tables")) {
            assertThat(run(rig, "top").out()).contains("Nobody is calling now.");
            var ann = rig.as("ann");
            for (int i = 0; i < 2; i++) {
                var crawler = rig.as("crawler\033[2J");
                Future<?> unused = rig.inBackground(() -> crawler.get_all_tables(DB));
            }
            held.awaitArrivals(2);
            rig.clock.advance(Duration.ofSeconds(1));
            ann.get_all_databases();

            JsonNode heaviest = run(rig, "top", "--json").json().get("callers").get(0);
            assertThat(heaviest.get("running").asInt() + heaviest.get("waiting").asInt())
                    .isEqualTo(2);
            assertThat(heaviest.get("share").asDouble()).isGreaterThan(0.9);
            assertThat(run(rig, "top").out()).containsSubsequence("RUNNING", "crawler?[2J", "127.0.0.1", "100%", "ann");
        }
    }

    @Test
    void aFailureSaysWhatToDo() throws Exception {
        try (Rig rig = Rig.scripted("")) {
            Invocation badSpan = run(rig, "block", "--user", "a", "--for", "soon", "--reason", "r");
            Invocation noToken = Invocation.of(
                    "block",
                    "--user",
                    "a",
                    "--for",
                    "1h",
                    "--reason",
                    "r",
                    "--admin",
                    rig.admin.url(),
                    "--state-dir",
                    rig.path("none"));
            Invocation wrongToken = run(rig, "overrides", "--end", "x", "--token-file", rig.path("token"));
            rig.stop();
            Invocation down = run(rig, "overrides");
            rig.start();

            assertThat(badSpan.err()).contains("for: \"soon\" is not a duration");
            assertThat(noToken.err()).contains("needs the admin token", "--token-file");
            assertThat(wrongToken.err()).contains("does not take the token").doesNotContain(Rig.TOKEN);
            assertThat(down.err()).contains("no guard answers at http://127.0.0.1:");
            assertThat(List.of(badSpan, noToken, wrongToken, down))
                    .allMatch(failed -> failed.status() == Main.COULD_NOT_RUN);
        }
    }
}
