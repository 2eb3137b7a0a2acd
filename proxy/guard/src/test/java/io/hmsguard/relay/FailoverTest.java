package io.hmsguard.relay;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.ScriptedMetastore;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class FailoverTest extends WithTwoMetastores {
    private static ScriptedMetastore metastore;

    @BeforeAll
    static void startMetastore() throws Exception {
        metastore = Metastores.scripted();
    }

    @AfterAll
    static void stopMetastore() throws Exception {
        metastore.close();
    }

    @Override
    int metastorePort() {
        return metastore.port();
    }

    private static final String READ = "get_all_tables";

    private void readOnNewConnections(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            assertThat(rig.api().get_all_tables(DB)).contains("small");
        }
    }

    @Test
    void connectionsAreSpreadAndAFailedConnectTriesTheNext() throws Exception {
        readOnNewConnections(10);
        assertThat(List.of(count(READ, first), count(READ, second))).containsExactly(5, 5);

        first.close();
        readOnNewConnections(4);

        assertThat(count(READ, second)).isEqualTo(9);
    }

    @Test
    void oneThatAcceptsAndDoesNotAnswerIsAvoidedUntilItIsWell() throws Exception {
        first.inject((call, metastore) -> {
            throw new IOException("out of memory");
        });
        rig.admin.awaitMetric("metastores_failing", 1);

        readOnNewConnections(6);

        assertThat(count(READ, first)).isZero();
        assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(200);
        assertThat(rig.admin.get("/").body()).contains("Not every metastore answers", ":" + first.port());

        first.inject(Tap.NO_FAULT);
        eventually(() -> {
            readOnNewConnections(2);
            assertThat(count(READ, first)).isPositive();
        });
    }
}
