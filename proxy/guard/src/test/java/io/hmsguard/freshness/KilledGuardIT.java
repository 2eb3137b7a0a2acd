package io.hmsguard.freshness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Rig;
import java.time.Duration;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A guard's own process is killed. Its successors run in this JVM, on a manual clock. */
class KilledGuardIT extends WithManualClock {
    private GuardProcess startProcess(String settings) throws Exception {
        return GuardProcess.withFiles(
                folder, metastore.port(), "-XX:TieredStopAtLevel=1", policy(NO_FILES), settings + impalaSetting());
    }

    private void startSuccessor(String settings) throws Exception {
        rig = newRig(settings + impalaSetting());
        rig.setPolicy(policy(NO_FILES));
        awaitListing(rig.admin);
    }

    private void awaitListing(AdminClient guard) {
        if (rig == null) {
            guard.awaitMetric("watched_tables", 1);
        } else {
            advanceUntil(() -> assertThat(guard.metric("watched_tables")).isOne());
        }
    }

    /** The metastore applies the write, and the guard dies before it has the reply. */
    private void killDuringAWrite(GuardProcess guard) throws Exception {
        metastore.once("add_partition", call -> {
            guard.child().kill();
            return call.proceed();
        });
        try (Client client = Client.connect(guard.port())) {
            assertThatThrownBy(() -> client.api().add_partition(partition("1", "a")))
                    .isInstanceOf(TTransportException.class);
        }
    }

    private void awaitRefresh() {
        advanceUntil(
                Duration.ofSeconds(1), () -> assertThat(impala.files(name)).containsExactly("day=d/hour=1:a.avro"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theNextGuardOnTheStateFolderRefreshesTheWrite(boolean killedAtItsFirstCall) throws Exception {
        createTable();
        String state = "state-dir: '" + folder.resolve("state") + "'\n";
        try (GuardProcess guard = startProcess(state)) {
            if (!killedAtItsFirstCall) {
                awaitListing(new AdminClient(guard.adminUrl()));
            }
            killDuringAWrite(guard);
        }

        startSuccessor(state);

        awaitRefresh();
    }

    @Tag("engines")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anotherGuardOfTheFleetDoesThoughTheKilledOneNeverReturns(boolean wasWatcher) throws Exception {
        createTable();
        String database = Databases.postgres().newGuardDatabase();
        if (!wasWatcher) {
            startSuccessor(database);
        }
        try (GuardProcess guard = startProcess(database)) {
            awaitListing(new AdminClient(guard.adminUrl()));
            if (wasWatcher) {
                startSuccessor(database);
            }
            assertThat(rig.admin.metric("watcher")).isEqualTo(wasWatcher ? 0 : 1);
            assertThat(impala.statements()).isEmpty();
            killDuringAWrite(guard);
        }

        awaitRefresh();
    }

    @Tag("engines")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void soItDoesForOneThatStopsWhileTheDatabaseIsAway(boolean startedMeanwhile) throws Exception {
        createTable();
        try (Postgres postgres = Postgres.startEmpty()) {
            String database = postgres.newGuardDatabase();
            startSuccessor(database);
            if (startedMeanwhile) {
                postgres.kill();
            }
            try (Rig other = newRig(database + impalaSetting())) {
                other.setPolicy(policy(NO_FILES));
                if (!startedMeanwhile) {
                    awaitListing(other.admin);
                    postgres.kill();
                }
                other.api().add_partition(partition("1", "a"));
            }
            if (startedMeanwhile) {
                rig.admin.awaitMetric("watcher", 0);
                pass(Duration.ofSeconds(20));
            }
            postgres.boot();

            awaitRefresh();
        }
    }

    @Tag("engines")
    @Test
    void aGuardThatLeavesTheFleetCleanlyCausesNoRefresh() throws Exception {
        createTable();
        String database = Databases.postgres().newGuardDatabase();
        startSuccessor(database);

        try (Rig other = newRig(database + impalaSetting())) {
            awaitListing(other.admin);
        }

        pass(Duration.ofMinutes(5));
        assertThat(impala.statements()).isEmpty();
    }
}
