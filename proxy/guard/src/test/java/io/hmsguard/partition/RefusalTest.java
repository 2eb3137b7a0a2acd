package io.hmsguard.partition;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Refusals.incidentIn;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.hmsguard.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.thrift.TApplicationException;
import org.junit.jupiter.api.Test;

/** Who is refused, and in what words. */
class RefusalTest {
    @Test
    void parallelScansAreAllRefusedWhileABystanderIsServed() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            List<Future<Integer>> scans = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                var api = rig.as("user" + i);
                scans.add(rig.inBackground(() -> {
                    assertRefused(() -> api.get_partitions(DB, "big", ALL));
                    return api.get_partitions(DB, "big", (short) 1).size();
                }));
            }

            assertThat(rig.api()
                            .get_table_req(new GetTableRequest(DB, "big"))
                            .getTable()
                            .getTableName())
                    .isEqualTo("big");
            for (Future<Integer> scan : scans) {
                assertThat(scan.get()).isOne();
            }
            assertThat(rig.tap.partitionsServed()).isEqualTo(5);
        }
    }

    @Test
    void aRuleForOneTableLeavesOthersAloneAndIsNamed() throws Exception {
        try (Rig rig = Rig.scripted(
                "rules: [{name: risk, tables: Risk.BIG, max-partitions: 10, message: Ask the platform team.}]")) {
            assertThat(rig.api().get_partitions(DB, "eleven", ALL)).hasSize(11);
            for (String database : List.of("risk", "RISK", "@hive#risk")) {
                assertRefused(() -> rig.api().get_partitions_ps(database, "Big", List.of(""), ALL))
                        .startsWith(
                                "hms-guard: refused a scan of risk.big: it reads more than 10 partitions, the limit of rule \"risk\"."
                                        + " Filter on the partition keys (desk, day). Ask the platform team. [incident ");
            }
        }
    }

    @Test
    void aFallbackToEverythingIsRefusedInWordsThatStandAlone() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10")) {
            var api = rig.api();

            String first = refusalOf(() -> api.get_partitions_by_filter(DB, "big", "desk < \"desk002\"", ALL));
            String second = refusalOf(() -> api.get_partitions(DB, "big", ALL));

            assertThat(second).contains("risk.big", "more than 10", "(desk, day)");
            assertThat(incidentIn(second)).isEqualTo(incidentIn(first));
        }
    }

    @Test
    void filtersAndNameListingsAreRefusedInTheFormThatEveryClientShows() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10, max-names: 10")) {
            assertThatThrownBy(() -> rig.api().get_partitions_by_filter(DB, "big", "", ALL))
                    .isInstanceOf(TApplicationException.class);
            assertThatThrownBy(() -> rig.api().get_partition_names(DB, "big", ALL))
                    .isInstanceOf(TApplicationException.class);
        }
    }

    @Test
    void noWordInARefusalMakesAClientRetry() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 10, message: Not a TTransportException.")) {
            assertRefused(() -> rig.api().get_partitions(DB, "big", ALL)).contains("Not a TTransportexception.");
        }
    }

    @Test
    void rulesSeeTheUserAndTheAddress() throws Exception {
        try (Rig rig = Rig.scripted("""
                max-partitions: 10, rules: [
                  {name: elsewhere, addresses: 192.0.2.0/24, max-partitions: unlimited},
                  {name: etl, users: etl, addresses: 127.0.0.0/8, max-partitions: 50}]""")) {
            assertThat(rig.as("etl").get_partitions(DB, "big", ALL)).hasSize(50);
            assertRefused(() -> rig.as("notebook").get_partitions(DB, "big", ALL));
            assertRefused(() -> rig.api().get_partitions(DB, "big", ALL));
        }
    }

    @Test
    void impalasCatalogIsRefusedOnlyByARuleThatNamesIt() throws Exception {
        try (Rig rig = Rig.scripted(
                "max-partitions: 10, max-names: 10, rules: [{name: named, users: impala, tables: risk.eleven}]")) {
            assertThat(rig.as("impala").get_partitions(DB, "big", ALL)).hasSize(50);
            assertThat(rig.as("impala").get_partition_names(DB, "big", ALL)).hasSize(50);
            assertRefused(() -> rig.as("impala").get_partitions(DB, "eleven", ALL));
        }
    }

    @Test
    void observingServesTheCallAndRecordsItsTrueSize() throws Exception {
        try (Rig rig = Rig.scripted("")) {
            rig.setPolicy(
                    "{version: 1, mode: observe, partitions: {max-partitions: 10, rules: [{name: p, users: etl, over-limit: pace}]}}");

            assertThat(rig.as("etl").get_partitions(DB, "big", ALL)).hasSize(50);
            assertThat(rig.api().get_partitions(DB, "big", ALL)).hasSize(50);

            assertThat(rig.upstreamMethods()).as("nothing is paced").doesNotContain("get_partitions_by_names");
            eventually(() -> assertThat(rig.admin.incidents())
                    .map(it -> it.get("outcome").asText(), it -> it.get("size").asInt())
                    .containsExactly(tuple("would-refuse", 50)));
        }
    }

    @Test
    void tryingATighterRuleNeverLiftsTheOneInForce() throws Exception {
        try (Rig rig = Rig.scripted("max-partitions: 20, rules: [{name: trial, max-partitions: 10, mode: observe}]")) {
            assertThat(rig.api().get_partitions(DB, "eleven", ALL)).hasSize(11);
            assertRefused(() -> rig.api().get_partitions(DB, "big", ALL)).contains("more than 20");

            assertThat(rig.admin.awaitIncidents(2))
                    .map(it -> it.get("rule").asText(), it -> it.get("outcome").asText())
                    .containsExactlyInAnyOrder(tuple("trial", "would-refuse"), tuple("default", "refused"));
        }
    }
}
