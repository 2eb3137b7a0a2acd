package io.hmsguard.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Checkout;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetricsTest extends WithCountedTraffic {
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
}
