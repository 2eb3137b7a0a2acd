package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.config.ConfigFile;
import io.hmsguard.partition.PartitionPolicy;
import io.hmsguard.policy.RuleMatch;
import io.hmsguard.sandbox.Checkout;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** A suggestion can replace the policy that it was made from. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SuggestTest {
    private static final String CURRENT = """
            # Owned by the platform team.
            version: 1
            mode: observe
            partitions:
              rules:
              - name: pace-1
                users: [reports]
                max-partitions: 5_000 # agreed with risk
              window: 2m
              message: "Ask us: #data"
            schemas:
              roots: [file:///schemas/]
            freshness:
              rules:
                - {name: logs, tables: ["logs.*"], watch: none}
            """;

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(new SampleTable(DB, "wide", 11, 100, 1));

    @AutoClose
    private final Rig rig = new Rig(metastore, "", "");

    SuggestTest() throws Exception {}

    @BeforeAll
    void recordTraffic() throws Exception {
        rig.setPolicy(CURRENT);
        var dashboard = rig.as("dashboard");
        for (int i = 0; i < 700; i++) {
            dashboard.get_partitions(DB, "wide", (short) 1);
        }
        for (int hour = 0; hour < 3; hour++) {
            rig.as("etl").get_partitions(DB, "wide", ALL);
            rig.as("reports").get_partitions(DB, "wide", ALL);
            rig.clock.advance(Duration.ofHours(1));
        }
        eventually(() -> assertThat(Invocation.of("suggest", "--state-dir", rig.path("state"))
                        .out())
                .contains("from 706 partition listings"));
    }

    private String suggestedFrom(String policy) throws Exception {
        Invocation run = Invocation.of(
                "suggest",
                "--state-dir",
                rig.path("state"),
                "--policy",
                Files.writeString(rig.path("other.yaml"), policy));
        assertThat(run.status()).as(run.err()).isZero();
        return run.out();
    }

    private PartitionPolicy read(String text) throws Exception {
        return Features.POLICY_READER
                .read(new ConfigFile(rig.path("policy.yaml"), text))
                .section(PartitionPolicy.class);
    }

    /** Chooses every candidate, as an admin would in an editor. */
    private static String uncommented(String suggested) {
        return Pattern.compile("(?s)# These callers.*# End of")
                .matcher(suggested)
                .replaceAll(block -> Matcher.quoteReplacement(block.group().replaceAll("# (?=- |  )", "")));
    }

    private static List<String> ruleNames(PartitionPolicy policy) {
        return policy.rules().stream().map(rule -> rule.values().rule()).toList();
    }

    @Test
    void itKeepsAllElseOfThePolicyThatTheGuardRunsWith() throws Exception {
        String suggested =
                Invocation.of("suggest", "--state-dir", rig.path("state")).out();

        Map<String, Object> before = new Yaml().load(CURRENT);
        Map<String, Object> after = new Yaml().load(suggested);
        assertThat(after)
                .containsEntry("schemas", before.get("schemas"))
                .containsEntry("freshness", before.get("freshness"));
        PartitionPolicy policy = read(suggested);
        assertThat(policy.defaults().asSettings())
                .containsAllEntriesOf(
                        Map.of("mode", "enforce", "max-partitions", 1000L, "window", "2m", "message", "Ask us: #data"));
        assertThat(ruleNames(policy)).as("repeating a scan earns no rule").containsExactly("pace-1");
        assertThat(policy.rules().rules().get(0).values().maxPartitions()).isEqualTo(5000);
        RuleMatch chosen = read(uncommented(suggested)).rules().rules().get(1).match();
        assertThat(chosen.users()).containsExactly("etl");
        assertThat(chosen.expires()).isNotNull();
        assertThat(suggested).contains("# Owned by the platform team.", "# agreed with risk");
        assertThat(suggestedFrom(suggested)).as("a second time").containsOnlyOnce("name: pace-2");
        assertThat(ruleNames(read(suggestedFrom(uncommented(suggested))))).containsExactly("pace-1", "pace-2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "version: 1",
                "# 🙂\nversion: 1\nmode:\n  observe\npartitions: {max-partitions: '1,500'}\nschemas: {}\n",
                "{version: 1, mode: observe, partitions: {rules: [], max-partitions: 3}}",
                "---\r\nversion: 1\r\npartitions:\r\n    # none yet\r\n\r\n# the end\r\n",
                "version: 1\npartitions: # limits\n  rules: # none\n  max-partitions: &n 5\n  max-names: *n\n",
                "version: 1\npartitions:\n  rules: [ # first wins\n    {name: a, users: x}, # one\n  ] # end\n",
                "version: 1\npartitions:\n  rules:\n  - &a {name: a, users: x}\n  - <<: *a\n    name: b\n    message: |\n      two\n      lines\n"
            })
    void anyWayOfWritingAPolicyGetsTheNewRules(String policy) throws Exception {
        assertThat(ruleNames(read(suggestedFrom(policy)))).isEqualTo(ruleNames(read(policy)));
        PartitionPolicy suggested = read(uncommented(suggestedFrom(policy)));
        assertThat(ruleNames(suggested)).containsAll(ruleNames(read(policy))).endsWith("pace-1", "pace-2");
        assertThat(suggested.defaults().maxPartitions()).isEqualTo(1000);
        assertThat(suggested.defaults().observes()).isFalse();
    }

    @Test
    void theStarterPolicyKeepsItsComments() throws Exception {
        String starter = Files.readString(Checkout.root().resolve("policies/starter.yaml"));
        String suggested = suggestedFrom(starter);
        assertThat(ruleNames(read(uncommented(suggested)))).containsExactly("pace-1", "pace-2");
        assertThat(suggested)
                .contains(starter.lines()
                        .filter(line -> line.contains("#"))
                        .map(line -> line.substring(line.indexOf('#')))
                        .toList());
    }
}
