package io.hmsguard.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.cli.Features;
import io.hmsguard.partition.PartitionPolicy;
import io.hmsguard.policy.Policy;
import io.hmsguard.sandbox.Checkout;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** The files in deploy/, by the tools that need no container engine or cluster. */
@Tag("engines")
class DeployIT {
    private static final Path DEPLOY = Checkout.root().resolve("deploy");

    @TempDir
    Path folder;

    private static String outputOf(Object... command) throws Exception {
        Finished run = Finished.run("", command);
        assertThat(run.status()).as(run.output()).isZero();
        return run.output();
    }

    @Test
    void systemdTakesTheUnit() throws Exception {
        String unit = Files.readString(DEPLOY.resolve("systemd/hms-guard.service"))
                .replace("/opt/hms-guard/bin/hms-guard", GuardProcess.launcher().toString());
        Path file = Files.writeString(folder.resolve("hms-guard.service"), unit);
        Path analyze = Programs.onPath("systemd-analyze");

        // It only warns of an unknown key.
        assertThat(outputOf(analyze, "verify", file)).doesNotContain("hms-guard.service");
        assertThat(outputOf(analyze, "security", "--offline=true", "--threshold=20", file))
                .contains("Overall exposure");
    }

    @Test
    void composeTakesItsFileAndWhatThatMountsIsValid() throws Exception {
        JsonNode services = new JsonMapper()
                .readTree(outputOf(
                        "env",
                        "HMS_GUARD_TOKEN=a-token-for-these-tests",
                        Programs.onPath("docker-compose"),
                        "--file=" + DEPLOY.resolve("docker/compose.yaml"),
                        "config",
                        "--format=json"))
                .get("services");

        assertThat(services.findParents("source"))
                .filteredOn(mount -> mount.path("type").asText().equals("bind"))
                .isNotEmpty()
                .allSatisfy(mount ->
                        assertThat(Path.of(mount.get("source").asText())).exists());
        outputOf(
                GuardProcess.launcher(),
                "check",
                DEPLOY.resolve("docker/guard/settings.yaml"),
                DEPLOY.resolve("docker/guard/policy.yaml"));
        outputOf(
                Programs.onPath("promtool"),
                "check",
                "config",
                "--syntax-only",
                DEPLOY.resolve("docker/prometheus.yaml"));
    }

    /** By kind and name. */
    private Map<String, JsonNode> render(int maxPartitions) throws Exception {
        Path values = Files.writeString(folder.resolve("values.yaml"), """
                settings:
                  metastore: {uris: ["thrift://hms-1:9083", "thrift://hms-2:9083"]}
                  database: {url: "jdbc:postgresql://db/guard", user: guard}
                policy:
                  partitions: {max-partitions: %d}
                """.formatted(maxPartitions));
        Path helm = Programs.onPath("helm");
        Path chart = DEPLOY.resolve("helm/hms-guard");
        outputOf(helm, "lint", "--strict", chart, "--values", values);
        Map<String, JsonNode> objects = new HashMap<>();
        for (Object document : new Yaml().loadAll(outputOf(helm, "template", "hms-guard", chart, "--values", values))) {
            JsonNode object = new JsonMapper().valueToTree(document);
            objects.put(
                    object.get("kind").asText() + " "
                            + object.at("/metadata/name").asText(),
                    object);
        }
        return objects;
    }

    private static ConfigFile fileIn(JsonNode configMap, String name) {
        return new ConfigFile(
                Path.of("/etc/hms-guard", name), configMap.get("data").get(name).asText());
    }

    @Test
    void theChartMakesFilesThatTheGuardReadsAndANewPolicyRestartsNoPod() throws Exception {
        Map<String, JsonNode> objects = render(2_000_000);

        Settings settings = new SettingsReader(Map.of())
                .read(fileIn(objects.get("ConfigMap hms-guard-settings"), "settings.yaml"), SettingsReader.Flags.NONE);
        Policy policy = Features.POLICY_READER.read(fileIn(objects.get("ConfigMap hms-guard-policy"), "policy.yaml"));
        JsonNode pod = objects.get("Deployment hms-guard").at("/spec/template/spec");
        assertThat(policy.section(PartitionPolicy.class).defaults().maxPartitions())
                .isEqualTo(2_000_000);
        assertThat(settings.metastore().uris()).hasSize(2);
        assertThat(pod.at("/containers/0/volumeMounts"))
                .filteredOn(mount -> mount.get("name").asText().equals("policy"))
                .singleElement()
                .matches(mount -> !mount.has("subPath")
                        && Path.of(mount.get("mountPath").asText(), "policy.yaml")
                                .equals(settings.policy()));
        assertThat(Duration.ofSeconds(pod.get("terminationGracePeriodSeconds").asLong()))
                .isGreaterThan(settings.drain()
                        .notice()
                        .plus(settings.drain().timeout())
                        .plusSeconds(5));
        assertThat(objects.get("Service hms-guard").at("/spec/sessionAffinity").asText())
                .isEqualTo("ClientIP");
        assertThat(objects).containsKey("PodDisruptionBudget hms-guard");
        assertThat(render(5).get("Deployment hms-guard")).isEqualTo(objects.get("Deployment hms-guard"));
    }
}
