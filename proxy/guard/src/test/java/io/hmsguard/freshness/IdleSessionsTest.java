package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.HourlyTable;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Each open session takes one of a coordinator's few threads. */
class IdleSessionsTest extends WithManualClock {
    @Test
    void fewSessionsOutlastABurstAndNoneOutlastsAQuietMinute() throws Exception {
        int tables = 8;
        CountDownLatch allRunning = new CountDownLatch(tables);
        coordinator.close();
        coordinator = new Coordinator(0, (sql, options) -> () -> {
            allRunning.countDown();
            allRunning.await();
            return sql;
        });
        watch(NO_FILES);

        for (int i = 0; i < tables; i++) {
            rig.api().create_table(HourlyTable.draft(DB, name + i, "file:" + folder.resolve("other" + i), ""));
        }

        rig.admin.awaitMetric("impala_statements_total", tables);
        eventually(() -> assertThat(coordinator.openSessions()).isBetween(1, 2));
        rig.clock.advance(Duration.ofMinutes(1));
        eventually(() -> assertThat(coordinator.openSessions()).isZero());
    }
}
