package io.hmsguard.policy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.google.common.net.InetAddresses;
import io.hmsguard.cli.Features;
import io.hmsguard.config.Caller;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ConfigProblem;
import io.hmsguard.metastore.TableName;
import io.hmsguard.partition.PartitionLimits;
import io.hmsguard.partition.PartitionPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyReaderTest {
    private static Policy read(String text) throws ConfigException {
        return Features.POLICY_READER.read(new ConfigFile(Path.of("policy.yaml"), text));
    }

    private static PartitionPolicy partitions(String keys) throws ConfigException {
        return read("version: 1\npartitions: {" + keys + "}").section(PartitionPolicy.class);
    }

    private static PartitionLimits limitsFor(PartitionPolicy policy, String table, String user, String address) {
        return policy.limitsFor(TableName.parse(table), new Caller(user, InetAddresses.forString(address)), Set.of())
                .inForce();
    }

    @Test
    void defaults() throws Exception {
        PartitionPolicy policy = read("version: 1").section(PartitionPolicy.class);

        assertThat(read("version: 1")).isEqualTo(Features.POLICY_READER.read(PolicyReader.NO_FILE));
        assertThat(policy.rules().rules()).isEmpty();
        assertThat(policy.maxInFlight()).isEqualTo(50_000);
        assertThat(policy.defaults().asSettings())
                .containsExactly(
                        entry("rule", "default"),
                        entry("mode", "enforce"),
                        entry("max-partitions", 10_000L),
                        entry("max-names", "unlimited"),
                        entry("window", "60s"),
                        entry("over-limit", "reject"),
                        entry("probe-timeout", "5s"),
                        entry("on-probe-failure", "reject"),
                        entry("uncountable", "forward"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"12000", "12_000", "\"12,000\"", "'12000'", "12 000"})
    void numbersAsPeopleWriteThem(String number) throws Exception {
        assertThat(partitions("max-partitions: " + number).defaults().maxPartitions())
                .isEqualTo(12_000);
    }

    @Test
    void theFirstRuleThatMatchesInEveryWayWinsAndInheritsTheRest() throws Exception {
        PartitionPolicy policy = partitions("""
                window: 5m, rules: [
                  {name: job, users: [etl, backup], addresses: [192.0.2.0/24, '2001:db8::/32'], tables: 'risk.*'},
                  {name: daily, tables: ['*.day_??', 'Risk.T*'], max-partitions: 7}]""");

        assertThat(limitsFor(policy, "risk.trades", "etl", "192.0.2.9").rule()).isEqualTo("job");
        assertThat(limitsFor(policy, "risk.trades", "backup", "2001:db8::1").rule())
                .isEqualTo("job");
        assertThat(limitsFor(policy, "risk.trades", "etl", "192.0.3.9").rule()).isEqualTo("daily");
        assertThat(limitsFor(policy, "risky.trades", "etl", "192.0.2.9").rule()).isEqualTo("default");
        assertThat(limitsFor(policy, "web.DAY_01", "x", "::1").asSettings())
                .contains(entry("max-partitions", 7L), entry("window", "5m"));
    }

    @Test
    void everyMistakeIsReportedWithItsLineAndRemedy() {
        assertThatThrownBy(() -> read("""
                version: 1
                mode: enforcing
                partitions:
                  max-partition: 10
                  window: 60
                  window: 5s
                  rules:
                    - tables: risk
                      addresses: [hms.example]
                """))
                .isInstanceOfSatisfying(
                        ConfigException.class,
                        e -> assertThat(e.problems())
                                .map(ConfigProblem::toString)
                                .containsExactlyInAnyOrder(
                                        "policy.yaml:2: mode: \"enforcing\" is not a choice here; write enforce or observe",
                                        "policy.yaml:4: unknown key \"partitions.max-partition\"; did you mean \"max-partitions\"?",
                                        "policy.yaml:5: partitions.window: \"60\" is not a duration; write it like 500ms, 30s, 5m, 2h or 7d, above 0",
                                        "policy.yaml:6: duplicate key \"partitions.window\", first set on line 5; keep one",
                                        "policy.yaml:8: partitions.rules.name: missing; refusals and the dashboard show a rule by its name",
                                        "policy.yaml:8: partitions.rules.tables: \"risk\" can match no table; write DATABASE.TABLE, like \"risk.*\" or \"*.risk\"",
                                        "policy.yaml:9: partitions.rules.addresses: \"hms.example\" is not an IP address or range; write it like 192.0.2.7 or 192.0.2.0/24"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                        | version: missing
            version: 2                                                | reads version 1
            - a list                                                  | must hold "key: value" pairs
            {version: 1, partitions: {max-partitions: 0}}             | not a limit
            {version: 1, partitions: {max-partitions: -1}}            | or unlimited
            {version: 1, partitions: {max-partitions: 10.000}}        | not a limit
            {version: 1, partitions: {max-partitions: }}              | the value is missing
            {version: 1, partitions: {rules: [{name: a, users: []}]}} | the list is empty
            {version: 1, partitions: {rules: {name: a, users: 'e*'}}} | exact names
            {version: 1, partitions: {rules: {name: a, tables: *.t}}} | put quotes around
            {version: 1, partitions: {rules: [{name: a}, {name: A}]}} | is taken
            {version: !!File [x]}                             | not valid YAML
            """)
    void aMistakeNamesItsCause(String text, String cause) {
        assertThatThrownBy(() -> read(text)).isInstanceOf(ConfigException.class).hasMessageContaining(cause);
    }

    @Test
    void filesAsEditorsSaveThem(@TempDir Path folder) throws Exception {
        String text =
                "\uFEFFversion: 1\r\nmode: Observe\r\npartitions:\r\n  max-names: UNLIMITED\r\n  window: 2 Min\r\n  message: Frag Zoë\r\n";
        Policy clean = read("{version: 1, mode: observe, partitions: {window: 120s, message: Frag Zoë}}");
        for (byte[] bytes : List.of(text.getBytes(UTF_8), text.getBytes(UTF_16LE))) {
            assertThat(Features.POLICY_READER.read(ConfigFile.read(Files.write(folder.resolve("p"), bytes))))
                    .isEqualTo(clean);
        }
        assertThatThrownBy(() -> ConfigFile.read(Files.write(folder.resolve("p"), text.getBytes(ISO_8859_1))))
                .hasMessageContaining("save it as UTF-8");
    }

    @Test
    void filesPastTheLimitsAreRefused(@TempDir Path folder) {
        assertThatThrownBy(() -> ConfigFile.read(Files.write(folder.resolve("p"), new byte[2 << 20])))
                .hasMessageContaining("larger than 1 MB");
        assertThatThrownBy(() -> read("version: " + "[".repeat(10_000)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("Nesting");
    }
}
