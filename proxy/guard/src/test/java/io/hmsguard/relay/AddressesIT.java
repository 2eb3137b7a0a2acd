package io.hmsguard.relay;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Haproxy;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Programs;
import io.hmsguard.testing.Rig;
import java.nio.file.Path;
import java.util.ArrayList;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whose address the guard sees behind HAProxy, and whose a real metastore sees. */
class AddressesIT extends WithLoadBalancer {
    @Override
    Rig newRig(String partitions, String settings) throws Exception {
        return new Rig(Metastores.hive4(), partitions, settings);
    }

    @ParameterizedTest
    @ValueSource(strings = {"send-proxy", "send-proxy-v2 proxy-v2-options crc32c"})
    void rulesAndIncidentsSeeTheClientBehindHaproxy(String option, @TempDir Path folder) throws Exception {
        Programs.required("haproxy", Haproxy.findProgram());
        try (Haproxy balancer = Haproxy.start(folder, rig.port(), option + " check inter 50ms");
                Client trusted = Client.connectFrom(2, balancer.port());
                Client other = Client.connectFrom(3, balancer.port())) {
            assertThat(trusted.api().get_partitions(DB, "big", ALL)).hasSize(50);
            assertRefused(() -> other.api().get_partitions(DB, "big", ALL));

            assertThat(rig.admin.awaitIncidents(1).get(0).get("address").asText())
                    .isEqualTo("127.0.0.3");
            assertThat(log.text()).as("health checks").doesNotContain("Closed the connection");
        }
    }

    /** Impala's event processor makes these calls. */
    @Test
    void theMetastoreJudgesNotificationCallsByTheGuardsAddress() throws Exception {
        int metastore = Metastores.hive4().port();

        assertThat(mayReadNotifications("from-catalogd", metastore)).isTrue();
        assertThat(mayReadNotifications("from-catalogd", rig.port())).isFalse();
        assertThat(mayReadNotifications("from-guard", metastore)).isFalse();
        assertThat(mayReadNotifications("from-guard", rig.port())).isTrue();
    }

    private static boolean mayReadNotifications(String user, int port) throws Exception {
        try (Client catalogd = Client.connectFrom(2, port)) {
            catalogd.api().set_ugi(user, new ArrayList<>());
            try {
                return catalogd.api().get_current_notificationEventId().isSetEventId();
            } catch (TException denied) {
                assertThat(denied).hasMessageContaining("Internal error processing get_current_notificationEventId");
                return false;
            }
        }
    }
}
