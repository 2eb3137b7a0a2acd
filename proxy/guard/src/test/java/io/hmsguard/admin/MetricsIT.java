package io.hmsguard.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The metrics and alerts, checked by Prometheus's own tool. */
class MetricsIT extends WithCountedTraffic {
    @Test
    void promtoolAcceptsTheMetricsAndTheAlerts() throws Exception {
        Path promtool = Programs.onPath("promtool");

        assertThat(Finished.run(rig.admin.get("/metrics").body(), promtool, "check", "metrics"))
                .isEqualTo(new Finished(0, ""));
        Finished rules = Finished.run("", promtool, "check", "rules", DEPLOY.resolve("prometheus/alerts.yaml"));
        assertThat(rules.status()).as(rules.output()).isZero();
    }
}
