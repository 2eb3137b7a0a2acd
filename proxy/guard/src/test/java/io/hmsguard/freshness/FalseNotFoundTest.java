package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.ScriptedMetastore.fails;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.GetTablesResult;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A metastore that has lost its database says "not found", and lists nothing. No roll is lost to that. */
class FalseNotFoundTest extends WithRolledTable {
    private static final String TABLES = "get_table_req|get_table_objects_by_name_req";

    /** Until the result is closed, the matching methods know of nothing. */
    private AutoCloseable blind(String methods) {
        return metastore.on(methods, call -> switch (call.method()) {
            case "get_all_databases", "get_all_tables", "get_partition_names_ps", "get_partitions_by_names" ->
                List.of();
            case "get_table_objects_by_name_req" -> new GetTablesResult(List.of());
            default -> throw new NoSuchObjectException("the database is away");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"get_partition", "get_partition|get_table_req", "get_part.*", "get_.*"})
    void aRollWaitsUntilItsPartitionIsFoundAgain(String methods) throws Exception {
        addPartition("5", "t/h=5");
        watchOnManualClock("");

        try (AutoCloseable away = blind(methods)) {
            roll("t/h=5/1.avro");
            asTimePasses(() -> assertThat(callsTo("get_partition")).isPositive());
            Instant later = rig.clock.instant().plusSeconds(6);
            asTimePasses(() -> assertThat(rig.clock.instant()).isAfter(later));
            assertThat(statements).doesNotContain(refresh(5));
        }

        asTimePasses(() -> assertThat(statements).containsAnyOf(refresh(5), "INVALIDATE METADATA t"));
    }

    @Test
    void aPartitionThatComesWithoutItsValuesIsNotStored() throws Exception {
        addPartition("5", "t/h=5");
        watch("");
        metastore.once("get_partition", call -> {
            Partition halfDropped = partition("5", url("t/h=5"));
            halfDropped.setValues(List.of());
            return halfDropped;
        });

        roll("t/h=5/1.avro");

        awaitStatements(refresh(5));
        rig.admin.awaitMetric("freshness_pending", 0);
    }

    @Test
    void aWaitingRollCountsAsPendingAndOutlastsARestart() throws Exception {
        addPartition("5", "t/h=5");
        watch("");

        try (AutoCloseable away = metastore.on("get_part.*", fails(new NoSuchObjectException("away")))) {
            roll("t/h=5/1.avro");
            eventually(() -> assertThat(callsTo("get_partition")).isGreaterThan(1));
            assertThat(rig.admin.metric("freshness_pending")).isOne();
            rig.stop();
        }
        rig.start();

        awaitStatements(refresh(5));
    }

    @Test
    void aNewPartitionIsRegisteredOnceItsTableIsFoundAgain() throws Exception {
        watch(ADD);

        metastore.forgetCalls();
        try (AutoCloseable away = blind("get_table_req")) {
            roll("t/h=5/1.avro");
            eventually(() -> assertThat(callsTo("get_table_req")).isPositive());
        }

        awaitStatements(refresh(5));
        assertThat(partitions()).containsExactly("h=5");
    }

    @ParameterizedTest
    @ValueSource(strings = {TABLES, TABLES + "|get_all_tables", "get_.*"})
    void aTableThatIsMissingForAMomentKeepsItsFoldersAndTakesPushes(String methods) throws Exception {
        addPartition("5", "t/h=5");
        watchOnManualClock("watch: push, " + ADD);

        metastore.forgetCalls();
        try (AutoCloseable away = blind(methods)) {
            rig.clock.advance(Duration.ofSeconds(31));
            eventually(() -> assertThat(callsTo("get_all_databases")).isPositive());
            asTimePasses(() -> assertThat(callsTo("get_all_databases")).isGreaterThan(1));
            assertThat(push(roll("t/h=5/1.avro"), roll("t/h=6/1.avro")).body()).contains("\"accepted\":2");
        }

        asTimePasses(() -> assertThat(statements).containsExactlyInAnyOrder(refresh(5), refresh(6)));
    }

    @Test
    void aTableThatWasTakenForDroppedCatchesUpAndKeepsItsDroppedPartitionsDropped() throws Exception {
        watchOnManualClock(ADD);
        roll("t/h=4/1.avro");
        asTimePasses(() -> assertThat(statements).containsExactly(refresh(4)));
        metastore.catalog.drop_partition(DB, "t", List.of("4"), false);

        try (AutoCloseable away = blind(TABLES + "|get_all_tables")) {
            asTimePasses(() -> assertThat(statements).contains("INVALIDATE METADATA t"));
            asTimePasses(() -> assertThat(rig.admin.metric("freshness_pending")).isZero());
            assertThat(rig.admin.metric("watched_tables")).isZero();
            roll("t/h=5/1.avro");
            statements.clear();
        }

        asTimePasses(() -> assertThat(statements).contains("INVALIDATE METADATA t"));
        asTimePasses(() -> assertThat(partitions()).containsExactly("h=5"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"get_all_databases", "get_all_tables", TABLES})
    void aTableThatIsCreatedWhileListingsMissItIsNewWhenItIsFound(String methods) throws Exception {
        watchOnManualClock(ADD);
        Table created = draft("u");
        created.setCreateTime((int) rig.clock.instant().plusSeconds(1).getEpochSecond());

        try (AutoCloseable away = blind(methods)) {
            metastore.catalog.create_table(created);
            Instant later = rig.clock.instant().plusSeconds(70);
            asTimePasses(() -> assertThat(rig.clock.instant()).isAfter(later));
        }

        asTimePasses(() -> assertThat(statements).contains("INVALIDATE METADATA u"));
    }

    @Test
    void aGuardThatStartsWhileTheMetastoreFindsNothingForgetsNothing() throws Exception {
        addPartition("5", "t/h=5");
        watch("watch: push");
        rig.stop();

        try (AutoCloseable away = blind("get_.*")) {
            metastore.forgetCalls();
            rig.start();
            eventually(() -> assertThat(callsTo("get_all_databases")).isPositive());
            assertThat(push(roll("t/h=5/1.avro")).statusCode())
                    .as("to be sent again, and not ignored")
                    .isEqualTo(503);
        }

        awaitStatements(refresh(5));
    }

    @Test
    void aListingOfNoPartitionsLeavesTheirOwnLocationsWatched() throws Exception {
        addPartition("5", "elsewhere");
        watch("watch: push, sweep-interval: 100ms");
        eventually(() -> assertThat(push(url("elsewhere/none.avro")).body()).contains("\"accepted\":1"));

        try (AutoCloseable away = blind("get_partition_names_ps")) {
            metastore.forgetCalls();
            eventually(() -> assertThat(callsTo("get_partition_names_ps")).isGreaterThan(1));

            assertThat(push(roll("elsewhere/1.avro")).body()).contains("\"accepted\":1");
            awaitStatements(refresh(5));
        }
    }

    @Test
    void theLastTableOfADatabaseThatIsDroppedAroundTheGuardIsInvalidated() throws Exception {
        watchOnManualClock("");

        metastore.catalog.drop_table(DB, "t", false);

        asTimePasses(() -> assertThat(statements).containsExactly("INVALIDATE METADATA t"));
        assertThat(rig.admin.metric("watched_tables")).isZero();
    }
}
