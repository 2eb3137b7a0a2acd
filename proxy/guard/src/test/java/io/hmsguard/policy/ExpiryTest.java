package io.hmsguard.policy;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.cli.Features;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.testing.ManualClock;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest {
    @ParameterizedTest
    @ValueSource(strings = {"partitions", "schemas", "freshness", "writes", "load", "cache"})
    void aRuleOfAnySectionIsGoneAtItsTimeEvenWhileTheFileIsBroken(String section, @TempDir Path folder)
            throws Exception {
        ManualClock clock = new ManualClock();
        Instant end = clock.instant().plusSeconds(60);
        Path file = Files.writeString(
                folder.resolve("policy.yaml"),
                "{version: 1, %s: {rules: [{name: brief, expires: '%s'%s}]}}"
                        .formatted(section, end, section.equals("writes") ? ", deny: all" : ""));
        LivePolicy live = new LivePolicy(file, Features.POLICY_READER, root -> {}, clock, reload -> {});
        Files.writeString(file, "broken: [");
        live.reloadNow();

        clock.advance(Duration.ofSeconds(59));
        live.poll();
        assertThat(live.current().sections().values().stream().flatMap(each -> each.rules().stream()))
                .singleElement()
                .satisfies(rule -> assertThat(rule.match().describe()).endsWith("until " + end));

        clock.advance(Duration.ofSeconds(1));
        live.poll();
        assertThat(live.current().sections().values())
                .allMatch(each -> each.rules().isEmpty());
        assertThat(live.current().expired()).containsExactly(new RuleSet.Expiry("brief", end));
        assertThat(live.status().problems()).isNotEmpty();
    }

    @Test
    void anExceptionEndsOnAnOpenConnection() throws Exception {
        try (Rig rig = Rig.scripted("")) {
            rig.setPartitions("max-partitions: 10, rules: [{name: backfill, max-partitions: 100, expires: '%s'}]"
                    .formatted(rig.clock.instant().plus(Duration.ofHours(2))));
            var etl = rig.as("etl");
            assertThat(etl.get_partitions(DB, "big", ALL)).hasSize(50);

            rig.clock.advance(Duration.ofHours(2));

            eventually(() ->
                    assertRefused(() -> etl.get_partitions(DB, "big", ALL)).contains("the default limit"));
            assertThat(rig.admin.get("/policy").body()).containsSubsequence("Expired rules", "backfill");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"2027-01-31", "2027-01-31T18:00", "2h", "2027-02-30T18:00Z"})
    void aTimeMustBeRealAndHaveAZone(String time) {
        assertThatThrownBy(() -> Features.POLICY_READER.read(new ConfigFile(
                        Path.of("p"), "{version: 1, partitions: {rules: [{name: a, expires: '" + time + "'}]}}")))
                .hasMessageContainingAll("rules.expires", "2027-01-31T18:00Z");
    }
}
