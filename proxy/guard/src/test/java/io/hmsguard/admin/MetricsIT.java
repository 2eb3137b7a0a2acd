package io.hmsguard.admin;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Checkout;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Programs;
import io.hmsguard.testing.Rig;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.management.ObjectName;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetricsIT {
    private static final Path DEPLOY = Checkout.root().resolve("deploy");

    private static Rig rig;

    @BeforeAll
    static void makeTraffic() throws Exception {
        rig = new Rig("rules: [{name: 'odd \"name\" \\', max-partitions: 10}]");
        var api = rig.as("=<b>hostile\n");
        api.get_partitions(DB, "ten", ALL);
        assertRefused(() -> api.get_partitions(DB, "big", ALL));
        Client client = rig.connect();
        for (int i = 0; i < 5; i++) {
            client.raw()
                    .call(Messages.encode(
                            new TMessage("hostile" + i, TMessageType.CALL, 1), TProtocol::writeFieldStop));
        }
    }

    @AfterAll
    static void stop() throws Exception {
        rig.close();
    }

    private static List<String> namesIn(String text) {
        return Pattern.compile("hms_guard_\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }

    private static List<String> exported() throws Exception {
        return namesIn(rig.admin.get("/metrics").body().replaceAll("(?m)^#.*", ""));
    }

    @Test
    void countsWhatHappened() {
        rig.admin.awaitMetric("call_seconds_count{method=\"get_partitions\"", 2);
        rig.admin.awaitMetric("decisions_total{rule=\"odd \\\"name\\\" \\\\\",outcome=\"refused\"", 1);
        rig.admin.awaitMetric("partitions_served_total", 10);
        rig.admin.awaitMetric("probe_seconds_count", 2);
        rig.admin.awaitMetric("connections", 2);
        rig.admin.awaitMetric("metastore_up", 1);
    }

    @Test
    void clientsCannotCreateLabelValues() throws Exception {
        rig.admin.awaitMetric("call_seconds_count{method=\"other\"", 5);

        assertThat(rig.admin.get("/metrics").body()).doesNotContain("hostile");
    }

    @Test
    void areAlsoOverJmx() throws Exception {
        ObjectName served = new ObjectName("hms-guard:name=hms_guard_partitions_served,type=meters");

        assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(served, "Count"))
                .isEqualTo(10L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"grafana/hms-guard.json", "prometheus/alerts.yaml"})
    void everyMetricThatIsNamedExists(String file) throws Exception {
        assertThat(namesIn(Files.readString(DEPLOY.resolve(file))))
                .hasSizeGreaterThan(5)
                .isSubsetOf(exported());
    }

    @Test
    void everyMetricIsInTheDocs() throws Exception {
        assertThat(namesIn(Files.readString(Checkout.root().resolve("docs/metrics.md"))))
                .containsExactlyInAnyOrderElementsOf(exported().stream()
                        .filter(name -> !name.endsWith("_seconds_count"))
                        .toList());
    }

    @Test
    void promtoolAcceptsTheMetricsAndTheAlerts() throws Exception {
        Path promtool = Programs.onPath("promtool");

        assertThat(Finished.run(rig.admin.get("/metrics").body(), promtool, "check", "metrics"))
                .isEqualTo(new Finished(0, ""));
        Finished rules = Finished.run("", promtool, "check", "rules", DEPLOY.resolve("prometheus/alerts.yaml"));
        assertThat(rules.status()).as(rules.output()).isZero();
    }
}
