package io.hmsguard.partition;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Refusals.incidentIn;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByNamesRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private static final List<String> NAMES = BIG.partitionNames();

    private Rig rig;

    @BeforeEach
    void start() throws Exception {
        rig = Rig.scripted("max-partitions: 20");
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
    }

    /** On a new connection, as Trino does. */
    private List<Partition> fetch(int from, int to) throws Exception {
        return fetch(rig.api(), from, to);
    }

    private static List<Partition> fetch(ThriftHiveMetastore.Client api, int from, int to) throws Exception {
        return api.get_partitions_by_names(DB, "big", NAMES.subList(from, to));
    }

    private String scanUntilRefused() throws Exception {
        assertThat(rig.api().get_partition_names(DB, "big", ALL)).hasSize(50);
        assertThat(fetch(0, 8)).hasSize(8);
        assertThat(fetch(8, 16)).hasSize(8);
        return refusalOf(() -> fetch(16, 24));
    }

    @Test
    void batchesAddUpAcrossConnectionsAndMethods() throws Exception {
        fetch(0, 10);
        rig.api()
                .get_partitions_by_names_req(SampleCall.set(
                        new GetPartitionsByNamesRequest("@hive#RISK", "big"),
                        it -> it.setNames(NAMES.subList(10, 20))));

        assertRefused(() -> fetch(20, 22)).contains("more than 20 partitions", "in batches within 60s");
    }

    @Test
    void retryingOrHalvingGetsNothingMoreAndIsOneIncident() throws Exception {
        String incident = incidentIn(scanUntilRefused());

        for (int i = 0; i < 9; i++) {
            rig.clock.advance(Duration.ofSeconds(9));
            assertRefused(() -> fetch(16, 24)).contains(incident);
        }
        assertRefused(() -> fetch(16, 20)).contains(incident);
        assertRefused(() -> fetch(0, 2))
                .as("halved again, from the scan's start")
                .contains(incident);

        assertThat(rig.tap.partitionsServed()).isEqualTo(16);
        eventually(() -> assertThat(rig.admin.incidents())
                .map(it -> it.get("calls").asInt())
                .containsExactly(12));
    }

    @Test
    void theNextGoodQueryPassesAtOnce() throws Exception {
        scanUntilRefused();

        rig.api().get_partition_names(DB, "big", ALL);
        assertThat(fetch(10, 18)).hasSize(8);
        assertThat(fetch(18, 30)).hasSize(12);
        assertThat(rig.api().get_partitions_by_filter(DB, "big", "desk = \"desk002\"", ALL))
                .hasSize(10);
    }

    @Test
    void runningARefusedQueryAgainIsRefusedAgain() throws Exception {
        String first = scanUntilRefused();

        assertThat(incidentIn(scanUntilRefused())).isNotEqualTo(incidentIn(first));
    }

    @Test
    void aSecondRunThatTrailsTheFirstDoesNotFreeIt() throws Exception {
        scanUntilRefused();

        assertThat(fetch(8, 16)).hasSize(8);

        assertRefused(() -> fetch(16, 24));
    }

    @Test
    void aQueryThatOnlySharedItsBudgetPassesOnceRetriesAreOver() throws Exception {
        fetch(0, 20);
        assertRefused(() -> fetch(30, 40));
        rig.clock.advance(Duration.ofSeconds(20));
        assertRefused(() -> fetch(30, 40));
        rig.clock.advance(Duration.ofSeconds(20));

        rig.api().get_partition_names(DB, "big", ALL);
        assertThat(fetch(30, 40)).hasSize(10);
    }

    @Test
    void hivesRestartIsKnownEvenAfterAShortLastBatch() throws Exception {
        fetch(0, 18);
        assertRefused(() -> fetch(18, 23));

        assertRefused(() -> fetch(0, 9));
    }

    @Test
    void anObservedScanIsNotHeldAgainstTheNextQuery() throws Exception {
        rig.setPolicy("{version: 1, mode: observe, partitions: {max-partitions: 20}}");
        fetch(0, 15);
        fetch(15, 30);
        fetch(30, 45);

        rig.api().get_partition_names(DB, "big", ALL);
        fetch(45, 50);

        rig.admin.awaitMetric("decisions_total{rule=\"default\",outcome=\"would_refuse\"", 2);
    }

    @Test
    void repeatingAQueryIsFree() throws Exception {
        for (int i = 0; i < 5; i++) {
            assertThat(fetch(0, 10)).hasSize(10);
            assertThat(fetch(10, 20)).hasSize(10);
        }
    }

    @Test
    void whatANarrowListingReturnedIsFree() throws Exception {
        for (int desk = 0; desk < 5; desk++) {
            List<String> names = rig.api().get_partition_names_ps(DB, "big", List.of("desk00" + desk, ""), ALL);

            assertThat(rig.api().get_partitions_by_names(DB, "big", names)).hasSize(10);
        }
    }

    @Test
    void writersLookUpsDoNotCount() throws Exception {
        for (int i = 0; i < 50; i++) {
            assertThat(fetch(i, i + 1)).hasSize(1);
        }
        for (int batch = 0; batch < 5; batch++) {
            String desk = "desk=new" + batch;
            List<String> toBeWritten =
                    IntStream.range(0, 10).mapToObj(day -> desk + "/day=" + day).toList();

            assertThat(rig.api().get_partitions_by_names(DB, "big", toBeWritten))
                    .isEmpty();
        }
    }

    @Test
    void eachNameLeavesTheBudgetAWindowAfterItsOwnFetch() throws Exception {
        fetch(0, 10);
        rig.clock.advance(Duration.ofSeconds(40));
        fetch(10, 20);
        rig.clock.advance(Duration.ofSeconds(40));

        assertThat(fetch(20, 30)).hasSize(10);
        assertRefused(() -> fetch(30, 33));
    }

    @Test
    void eachUserHasABudgetOfItsOwn() throws Exception {
        fetch(rig.as("reports"), 0, 20);

        assertThat(fetch(rig.as("notebook"), 20, 40)).hasSize(20);
        assertRefused(() -> fetch(rig.as("reports"), 20, 40));
    }

    @Test
    void nobodysReadOfTheTableIsRefusedForAnEarlierScan() throws Exception {
        var hive = rig.as("hive");
        var neighbour = rig.as("hive");
        halveToTheEnd(hive);

        for (var session : List.of(neighbour, hive, rig.as("hive"))) {
            assertThat(session.get_table_req(new GetTableRequest(DB, "big")).getTable())
                    .isNotNull();
            assertThat(session.get_partition_names(DB, "big", ALL)).hasSize(50);
            assertThat(fetch(session, 30, 48)).hasSize(18);
        }
    }

    @Test
    void hivesSecondCompileIsPartOfTheSameIncident() throws Exception {
        String first = halveToTheEnd(listingAsHive());
        assertThat(incidentIn(halveToTheEnd(listingAsHive()))).isEqualTo(incidentIn(first));
        assertThat(incidentIn(halveToTheEnd(listingAsHive())))
                .as("there is no third")
                .isNotEqualTo(incidentIn(first));
    }

    private ThriftHiveMetastore.Client listingAsHive() throws Exception {
        var hive = rig.as("hive");
        hive.get_partition_names(DB, "big", ALL);
        return hive;
    }

    private static String halveToTheEnd(ThriftHiveMetastore.Client hive) throws Exception {
        fetch(hive, 0, 16);
        assertRefused(() -> fetch(hive, 16, 32));
        assertRefused(() -> fetch(hive, 16, 24));
        String last = refusalOf(() -> fetch(hive, 16, 20));
        hive.flushCache();
        return last;
    }
}
