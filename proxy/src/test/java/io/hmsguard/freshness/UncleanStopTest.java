package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.testing.HeldCalls;
import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;

/** A guard that stops without having stored all that it knows. */
class UncleanStopTest extends WithManualClock {
    @Test
    void aCleanRestartRefreshesNothing() throws Exception {
        watch(NO_FILES);
        rig.api().add_partition(partition("1", "a"));
        awaitVisible("day=d/hour=1:a.avro");
        eventually(() ->
                assertThat(rig.admin.json("/api/v1/statements").toString()).contains("REFRESH"));

        rig.restart();

        pass(Duration.ofHours(2));
        assertThat(impala.statements()).containsExactly(refreshOf(1));
    }

    @Test
    void aWriteThatCouldNotBeStoredBeforeTheStopIsRefreshed() throws Exception {
        store(table);
        metastore.catalog.add_partition(partition("1", "a"));
        impala.load(name);
        startGuard(NO_FILES);

        try (AutoCloseable locked = rig.lockStore()) {
            rig.api().alter_partition(DB, name, partition("1", "b"));
            rig.stop();
        }
        rig.start();

        awaitVisible("day=d/hour=1:b.avro");
    }

    @Test
    void soIsOneThroughAGuardThatNeverReachedItsStore() throws Exception {
        watch(NO_FILES);
        rig.stop();

        try (AutoCloseable locked = rig.lockStore()) {
            rig.start();
            rig.api().add_partition(partition("1", "a"));
            rig.stop();
        }
        rig.start();

        awaitVisible("day=d/hour=1:a.avro");
    }

    @Test
    void soIsOneThatIsUnderWayAtTheStopAndAppliedMinutesAfterTheRestart() throws Exception {
        watch(NO_FILES);
        HeldCalls held = metastore.hold("add_partition");
        Future<?> write = rig.inBackground(() -> rig.api().add_partition(partition("1", "a")));
        held.awaitArrivals(1);

        rig.restart();
        assertThatThrownBy(write::get).hasCauseInstanceOf(TTransportException.class);
        advanceUntil(() -> assertThat(impala.statements()).isNotEmpty());
        pass(Duration.ofMinutes(3));
        rig.admin.awaitMetric("freshness_pending", 0);
        held.close();
        eventually(() -> assertThat(partitions()).hasSize(1));

        advanceUntil(Duration.ofMinutes(1), () -> assertThat(impala.files(name)).hasSize(1));
    }
}
