package io.hmsguard.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.cli.Features;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.partition.PartitionPolicy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RulePlacementTest {
    private static final String RULE = "- name: new\n  tables: [\"a.b\"]\n  over-limit: pace\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "version: 1",
                "version: 1\npartitions:\n",
                "version: 1\npartitions: # limits\n    max-partitions: 5\nmode: observe\n",
                "version: 1\npartitions:\n  rules:\n",
                "version: 1\npartitions:\n  rules:\n  - name: old\n",
                "version: 1\r\npartitions:\r\n  rules:\r\n    # why\r\n      -   name: old\r\n",
                "version: 1\npartitions:\n  rules:\n    name: old\n    users: [a]\n  max-partitions: 5\n",
                "version: 1\npartitions:\n  rules:\n    name: old",
                "version: 1\npartitions:\n  rules: []\n",
                "version: 1\npartitions: {}\n",
                "version: 1\npartitions: {max-partitions: 5}\n",
                "version: 1\npartitions: {rules: [{name: old}]}\n",
                "version: 1\npartitions: {rules: {name: old}}\n",
                "{version: 1}"
            })
    void followingTheInstructionPutsTheRuleFirst(String policy) throws Exception {
        RulePlacement.PlacedRule placed = new RulePlacement(new ConfigFile(Path.of("p.yaml"), policy)).of(RULE);

        List<String> lines = new ArrayList<>(
                placed.instruction().startsWith("Replace")
                        ? List.of()
                        : policy.lines().toList());
        Matcher line = Pattern.compile("on line (\\d+)").matcher(placed.instruction());
        lines.addAll(
                line.find() ? Integer.parseInt(line.group(1)) : lines.size(),
                placed.text().lines().toList());

        assertThat(ruleNames(String.join("\n", lines)))
                .isEqualTo(policy.contains("old") ? List.of("new", "old") : List.of("new"));
    }

    @Test
    void withNoPolicyFileItIsAWholeFile() throws Exception {
        assertThat(ruleNames(new RulePlacement(null).of(RULE).text())).containsExactly("new");
    }

    private static List<String> ruleNames(String policy) throws Exception {
        return Features.POLICY_READER
                .read(new ConfigFile(Path.of("p.yaml"), policy))
                .section(PartitionPolicy.class)
                .rules()
                .stream()
                .map(rule -> rule.values().rule())
                .toList();
    }

    @Test
    void aRuleThatWasAddedIsNotOfferedAgain() {
        ConfigFile policy = new ConfigFile(Path.of("p.yaml"), "version: 1\npartitions:\n  rules:\n" + RULE.indent(2));

        assertThat(new RulePlacement(policy).of(RULE).instruction()).contains("already");
    }
}
