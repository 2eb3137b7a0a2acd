package io.hmsguard.incident;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.store.StateStore;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Forwarder;
import io.hmsguard.testing.OnPostgres;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

@OnPostgres
class RecorderOnPostgresIT extends RecorderTest {
    @Test
    void aBatchWhoseCommitWasNeverConfirmedIsCountedOnce() throws Exception {
        Postgres postgres = Databases.postgres();
        AtomicBoolean loseNextCommit = new AtomicBoolean();
        try (LoopbackServer network = new LoopbackServer(
                new Forwarder(postgres.port(), reply -> reply.contains("COMMIT") && loseNextCommit.getAndSet(false)))) {
            String database = postgres.newGuardDatabase().replace(":" + postgres.port(), ":" + network.port());
            try (StateStore store = StateStore.forGuard(Databases.settings(folder, database))) {
                IncidentRecorder recorder = recorderOn(store);
                recorder.flush();
                report("etl");

                loseNextCommit.set(true);
                recorder.flush();
                assertThat(recorder.problem()).isNotEmpty();
                report("etl");
                recorder.flush();

                assertThat(recorder.problem()).isEmpty();
                assertThat(refusalsOf("etl", store)).isEqualTo(new TotalsTable.Tally(2, 1, 0));
            }
        }
    }
}
