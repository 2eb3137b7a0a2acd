package io.hmsguard.incident;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.ELEVEN;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.time.Duration;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;

class PruningTest {
    @Test
    void whileOldIncidentsCannotBeDeletedNewOnesAreRecordedAndOtherRecordsArePruned() throws Exception {
        try (ScriptedMetastore metastore = new ScriptedMetastore(ELEVEN);
                Rig rig = new Rig(metastore, "max-partitions: 10", "incidents: {retention: 1d}");
                CapturedLog log = new CapturedLog()) {
            assertRefused(() -> rig.as("ana").get_partitions(DB, "eleven", ALL));
            rig.admin.awaitIncidents(1);
            try (Handle database = Databases.open(rig.settings())) {
                database.execute(
                        "CREATE TRIGGER keep BEFORE DELETE ON incidents BEGIN SELECT RAISE(ABORT, 'kept'); END");
                rig.clock.advance(Duration.ofDays(2));

                assertRefused(() -> rig.as("bob").get_partitions(DB, "eleven", ALL));

                rig.admin.awaitIncidents(2);
                eventually(() -> assertThat(log.text()).contains("Old incidents could not be deleted", "kept"));
                eventually(() -> assertThat(database.select("SELECT DISTINCT user_name FROM traffic")
                                .mapTo(String.class)
                                .list())
                        .containsExactly("bob"));
                assertThat(rig.admin.metric("store_up")).isOne();

                database.execute("DROP TRIGGER keep");
            }
            rig.clock.advance(Duration.ofMinutes(2));
            assertThat(rig.admin.awaitIncidents(1).get(0).get("user").asText()).isEqualTo("bob");
        }
    }
}
