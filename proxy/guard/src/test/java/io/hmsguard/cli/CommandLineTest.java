package io.hmsguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.LoopbackServer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    @TempDir
    Path folder;

    private Path policy;

    @BeforeEach
    void writePolicy() throws Exception {
        policy = Files.writeString(folder.resolve("policy.yaml"), """
                version: 1
                partitions:
                  rules:
                    - {name: job, users: etl, addresses: 192.0.2.0/24, over-limit: pace}
                    - {name: risk, tables: "risk.*", max-partitions: 2000}
                """);
    }

    @Test
    void checkPassesGoodFilesAndFollowsSettingsToTheirPolicy() throws Exception {
        Path settings = Files.writeString(
                folder.resolve("settings.yaml"), "{metastore: {uris: 'thrift://hms.invalid'}, policy: policy.yaml}");

        assertThat(Invocation.of("check", settings))
                .isEqualTo(new Invocation(0, settings + ": ok\n" + policy + ": ok\n", ""));
    }

    @Test
    void checkReportsEveryFile() throws Exception {
        Path broken = Files.writeString(folder.resolve("broken.yaml"), "version: 1\nmoed: observe");

        Invocation run = Invocation.of("check", "--json", broken, policy);

        assertThat(run.status()).isOne();
        assertThat(run.json().at("/files/0/problems/0/line").asInt()).isEqualTo(2);
        assertThat(run.json().at("/files/1/valid").asBoolean()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "risk.t,       notebook, 192.0.2.1, 2000,  0, risk,    served",
        "@hive#RISK.t, notebook, 192.0.2.1, 2001,  1, risk,    refused",
        "risk.t,       etl,      192.0.2.1, 50000, 0, job,     paced",
        "risk.t,       etl,      192.0.3.1, 50000, 1, risk,    refused",
        "web.t,        impala,   192.0.3.1, 50000, 0, default, paced"
    })
    void explainGivesTheRuleAndItsVerdict(
            String table, String user, String address, int size, int status, String rule, String verdict)
            throws Exception {
        Invocation run = Invocation.of(
                "explain",
                "--policy",
                policy,
                "--table",
                table,
                "--user",
                user,
                "--address",
                address,
                "--partitions",
                size,
                "--json");

        assertThat(run.status()).isEqualTo(status);
        assertThat(run.json().get("rule").asText()).isEqualTo(rule);
        assertThat(run.json().get("verdict").asText()).isEqualTo(verdict);
    }

    @Test
    void explainSpeaksToPeople() {
        assertThat(Invocation.of("explain", "--policy", policy, "--table", "risk.t", "--partitions", "20,000")
                        .out())
                .contains("A listing of 20,000 partitions is refused: it is over 2,000, the limit of rule \"risk\".");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            serve                                              | name the metastore
            serv                                               | Did you mean
            serve --metastore http://hms:9083                  | write thrift://HOST:PORT
            serve --metastore 127.0.0.1:1 --admin 0.0.0.0:9085 | set admin.token-file
            explain --table trades                             | DATABASE.TABLE
            suggest --state-dir no-such-folder                 | --state-dir
            suggest --since yesterday                          | is not a duration
            """)
    void wrongUsageExitsWithTwoAndTheRemedy(String args, String remedy) {
        Invocation run = Invocation.of((Object[]) args.split(" ", -1));

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).startsWith("hms-guard: ").contains(remedy).doesNotContain("\tat ");
    }

    @Test
    void aPortInUseIsNamed() throws Exception {
        try (LoopbackServer taken = new LoopbackServer(socket -> {})) {
            String address = "127.0.0.1:" + taken.port();

            Invocation run = Invocation.of(
                    "serve",
                    "--metastore",
                    address,
                    "--listen",
                    address,
                    "--admin",
                    "127.0.0.1:0",
                    "--state-dir",
                    folder);

            assertThat(run.status()).isEqualTo(2);
            assertThat(run.err()).contains("cannot listen on " + address, "--listen");
        }
    }
}
