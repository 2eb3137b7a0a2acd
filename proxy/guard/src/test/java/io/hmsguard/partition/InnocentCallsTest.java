package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.ELEVEN;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.HiveApi;
import io.hmsguard.testing.InMemoryCatalog;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.AggrStats;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionsStatsRequest;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that load little, or that end a statement which has committed, are not refused. */
class InnocentCallsTest {
    private static final Partition NEW = BIG.toPartition(List.of("new", "day"), InMemoryCatalog.WAREHOUSE);
    private static final Partition OLD = BIG.toPartition(BIG.values(0), InMemoryCatalog.WAREHOUSE);

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(BIG, ELEVEN);

    @AutoClose
    private final Rig rig = new Rig(metastore, "max-partitions: 10", "");

    InnocentCallsTest() throws Exception {}

    static Stream<Named<Client.Call>> writes() {
        return Stream.of(
                Named.of("add", api -> api.add_partition(NEW)),
                Named.of("alter", api -> api.alter_partition(DB, "big", OLD)),
                Named.of("drop", api -> api.drop_partition(DB, "big", OLD.getValues(), false)),
                Named.of("alter table", api -> api.alter_table(DB, "big", BIG.toTable(InMemoryCatalog.WAREHOUSE))));
    }

    @ParameterizedTest
    @MethodSource("writes")
    void aListingThatFollowsItsSessionsWriteIsPaced(Client.Call write) throws Exception {
        var spark = rig.as("spark");
        write.on(spark);

        assertThat(spark.get_partitions(DB, "big", ALL)).isEqualTo(metastore.catalog.get_partitions(DB, "big", ALL));
        assertThat(metastore.methods()).doesNotContain("get_partitions");
        assertThat(rig.admin.awaitIncidents(1).get(0).get("outcome").asText()).isEqualTo("paced");
        assertRefused(() -> spark.get_partitions(DB, "eleven", ALL));
        assertRefused(() -> rig.as("spark").get_partitions(DB, "big", ALL));
    }

    @Test
    void soIsOneThatEndsSparksLongInsertIntoAnExistingPartitionWhileItsOtherThreadsQuery() throws Exception {
        Client spark = rig.connect();
        spark.raw()
                .call(Messages.call(
                        "get_table", new HiveApi("2.3.10").newStruct("ThriftHiveMetastore$get_table_args")));
        spark.api().get_partitions_ps_with_auth(DB, "big", OLD.getValues(), ALL, "spark", List.of());
        rig.clock.advance(Duration.ofHours(3));
        spark.api().get_partitions_by_filter(DB, "big", "desk = 'desk001'", ALL);

        assertThat(spark.api().get_partitions(DB, "big", ALL)).hasSize(50);
        rig.clock.advance(Duration.ofMinutes(1));
        assertRefused(() -> spark.api().get_partitions(DB, "big", ALL));
    }

    @Test
    void aWriteExcusesNoLaterStatement() throws Exception {
        var session = rig.as("spark");
        List<Client.Call> laterStatements = List.of(
                api -> api.flushCache(),
                api -> {
                    api.get_partitions(DB, "big", ALL);
                    api.get_partitions_by_filter(DB, "big", "desk = 'desk001'", ALL);
                },
                api -> rig.clock.advance(Duration.ofMinutes(1)));
        for (Client.Call later : laterStatements) {
            session.alter_partition(DB, "big", OLD);
            later.on(session);
            assertRefused(() -> session.get_partitions(DB, "big", ALL));
        }
        assertThatThrownBy(() -> session.add_partition(OLD)).isInstanceOf(AlreadyExistsException.class);
        assertRefused(() -> session.get_partitions(DB, "big", ALL));
    }

    @Test
    void aggregateStatisticsAreServedForAnyNumberOfPartitions() throws Exception {
        AggrStats stats = new AggrStats(List.of(), 50);
        metastore.on("get_aggr_stats_for", call -> stats);
        var request = new PartitionsStatsRequest(DB, "big", List.of("field_1"), BIG.partitionNames());
        assertThat(rig.api().get_aggr_stats_for(request)).isEqualTo(stats);
    }

    @Test
    void aWriterMayLookUpAnyNumberOfNewPartitionsOfATableTooLargeToListCheaply() throws Exception {
        SampleTable large = new SampleTable(DB, "large", 33, 1000, 1);
        metastore.catalog.create(large);
        rig.setPartitions("max-partitions: 10000");
        List<String> existing = large.partitionNames();

        assertThat(rig.as("one").get_partitions_by_names(DB, "large", newNames(12_000)))
                .isEmpty();
        assertThat(rig.as("many").get_partitions_by_names(DB, "large", newNames(50_000)))
                .isEmpty();
        List<String> mixed = new ArrayList<>(newNames(10_000));
        mixed.addAll(existing.subList(32_000, 33_000));
        assertThat(rig.as("mixed").get_partitions_by_names(DB, "large", mixed)).hasSize(1000);
        var inBatches = rig.as("batches");
        for (List<String> batch : Lists.partition(mixed, 1000)) {
            inBatches.get_partitions_by_names(DB, "large", batch);
        }

        assertRefused(() -> rig.as("scan").get_partitions_by_names(DB, "large", existing.subList(22_999, 33_000)));
        mixed.addAll(existing.subList(0, 9001));
        assertRefused(() -> rig.as("mixed scan").get_partitions_by_names(DB, "large", mixed));
    }

    private static List<String> newNames(int count) {
        return IntStream.range(0, count).mapToObj(day -> "desk=new/day=" + day).toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"impala", "etl"})
    void aPacedCallersBatchesDoNotEachListAllNames(String user) throws Exception {
        SampleTable table = new SampleTable(DB, "large", 5, 1000, 1);
        metastore.catalog.create(table);
        rig.setPartitions("max-partitions: 200, rules: [{name: job, users: etl, over-limit: pace}]");
        var api = rig.as(user);
        for (List<String> batch : Lists.partition(table.partitionNames(), 1000)) {
            assertThat(api.get_partitions_by_names(DB, "large", batch))
                    .isEqualTo(metastore.catalog.get_partitions_by_names(DB, "large", batch));
        }
        assertThat(metastore.methods())
                .filteredOn("get_partition_names"::equals)
                .hasSize(user.equals("impala") ? 0 : 1);
        assertThat(metastore.methods())
                .filteredOn("get_partition_names_ps"::equals)
                .hasSizeLessThan(3);
    }

    @Test
    void aRefusalOfAllPartitionsNamesSparksRemedies() throws Exception {
        assertRefused(() -> rig.api().get_partitions_ps_with_auth(DB, "big", List.of("", ""), ALL, "ana", List.of()))
                .contains("SHOW PARTITIONS", "FastFallback=true", "convertInsertingPartitionedTable=false");
        assertRefused(() -> rig.api().get_partitions_by_filter(DB, "big", "day > ''", ALL))
                .doesNotContain("Spark");
    }
}
