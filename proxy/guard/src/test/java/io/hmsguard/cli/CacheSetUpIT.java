package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Metastore;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.junit.jupiter.api.Test;

/** A real metastore whose log the guard cannot follow. */
class CacheSetUpIT {
    @Test
    void withoutTheListener() throws Exception {
        assertNothingIsCachedAndAllSay(Metastores.hive4(), "Set hive.metastore.transactional.event.listeners=");
    }

    @Test
    void withoutTheRightToReadTheLog() throws Exception {
        Map<String, String> listener = Map.of(
                "metastore.transactional.event.listeners",
                "io.hmsguard.sandbox.metastore4.StandInDbNotificationListener");
        try (Metastore metastore = Metastore.onDerby(List.of(), listener, Metastores.SMALL)) {
            assertNothingIsCachedAndAllSay(metastore, "hadoop.proxyuser." + System.getProperty("user.name") + ".hosts");
        }
    }

    private static void assertNothingIsCachedAndAllSay(Metastore metastore, String remedy) throws Exception {
        try (CapturedLog log = new CapturedLog();
                Rig rig = new Rig(metastore, "", "")) {
            rig.setPolicy("{version: 1, cache: {rules: [{name: all}]}}");
            eventually(() -> assertThat(log.text()).contains("Nothing is cached", remedy));
            var api = rig.api();

            api.get_table_req(new GetTableRequest(DB, "small"));
            api.get_table_req(new GetTableRequest(DB, "small"));

            assertThat(rig.upstreamMethods())
                    .filteredOn("get_table_req"::equals)
                    .hasSize(2);
            assertThat(rig.admin.get("/").body()).contains(remedy);
            assertThat(rig.admin.metric("cache_failing")).isOne();
            assertThat(Invocation.of("doctor", "--config", rig.path("settings.yaml"), "--tables", "risk.small")
                            .err()
                            .replaceAll("\\s+", " "))
                    .contains(remedy);
        }
    }
}
