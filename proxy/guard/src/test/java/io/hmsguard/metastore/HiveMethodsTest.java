package io.hmsguard.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.fb303.FacebookService;
import com.google.common.collect.Sets;
import io.hmsguard.testing.HiveApi;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the catalogue to the generated classes of each Hive release. */
class HiveMethodsTest {
    /** Methods about partitions that pass unguarded, each for the reason above it. */
    private static final Set<String> UNGUARDED = Set.of(
            // The metastore's database adds these up, and returns one row for each column.
            "get_aggr_stats_for",
            // One partition, or none.
            "get_partition",
            "get_partition_req",
            "get_partition_by_name",
            "get_partition_with_auth",
            "get_partition_column_statistics",
            "update_partition_column_statistics",
            "delete_partition_column_statistics",
            "markPartitionForEvent",
            "isPartitionMarkedForEvent",
            "partition_name_has_valid_characters",
            "partition_name_to_spec",
            "partition_name_to_vals",
            // Writes no larger than their own request.
            "update_partition_column_statistics_req",
            "add_dynamic_partitions",
            // A count, made in the database.
            "get_num_partitions_by_filter");

    @Test
    void everyMethodOfEveryReleaseHasOneRowWithItsFirstVersion() throws Exception {
        Map<String, Integer> since = new HashMap<>();
        Stream.of(FacebookService.Iface.class.getDeclaredMethods()).forEach(method -> since.put(method.getName(), 2));
        for (String version : HiveApi.VERSIONS) {
            new HiveApi(version).methods().forEach(name -> since.putIfAbsent(name, version.charAt(0) - '0'));
        }
        assertThat(HiveMethods.ALL.stream().collect(Collectors.toMap(HiveMethod::name, HiveMethod::since)))
                .isEqualTo(since);
    }

    @Test
    void everyMethodAboutPartitionsIsGuardedOrKnownToBeHarmless() {
        assertThat(HiveMethods.ALL)
                .filteredOn(method -> method.name().matches("(?i).*(partition|part_|aggr_stats).*"))
                .hasSizeGreaterThan(60)
                .filteredOn(method -> method.role() instanceof HiveMethod.PlainRole)
                .map(HiveMethod::name)
                .containsExactlyInAnyOrderElementsOf(Sets.union(UNGUARDED, Set.of("set_aggr_stats_for")));
    }

    @Test
    void everyMethodThatStoresATableOrPartitionSaysWhereItIs() {
        assertThat(HiveMethods.ALL)
                .filteredOn(method -> method.name().matches("(create|alter|add|rename)_(table|partition).*"))
                .isNotEmpty()
                .allMatch(method -> method.role() instanceof HiveMethod.Writes writes
                        && !writes.stored().isEmpty());
    }

    @Test
    void noMethodThatChangesSomethingIsTakenForARead() {
        assertThat(HiveMethods.ALL)
                .filteredOn(method -> method.name()
                        .matches("(add|alter|append|create|delete|drop|grant|revoke|set|update)_(?!ugi).*"))
                .hasSizeGreaterThan(100)
                .allMatch(HiveMethod::isWrite);
        assertThat(HiveMethods.named("from_the_future").isWrite()).isTrue();
    }

    @ParameterizedTest
    @FieldSource("io.hmsguard.testing.HiveApi#VERSIONS")
    void refusalsUseEachMethodsOwnMetaException(String version) throws Exception {
        HiveApi api = new HiveApi(version);
        Set<String> byThriftsError =
                Set.of("get_partitions_by_filter", "get_partition_names", "get_table_objects_by_name");
        for (String name : api.methods()) {
            assertThat(HiveMethods.named(name).errorField())
                    .as(name)
                    .isEqualTo(
                            byThriftsError.contains(name)
                                    ? 0
                                    : api.metaExceptionField(name).orElse(0));
        }
    }

    @ParameterizedTest
    @FieldSource("io.hmsguard.testing.HiveApi#VERSIONS")
    void eachRowLeadsToTheFieldsThatNameItsTable(String version) throws Exception {
        HiveApi api = new HiveApi(version);
        for (String name : api.methods()) {
            TableLocator table = HiveMethods.named(name).table();
            if (table != null) {
                assertThat(api.argumentName(name, table.path(), table.fields().database()))
                        .as(name)
                        .matches("(?i).*(db|database).*");
                assertThat(api.argumentName(name, table.path(), table.fields().table()))
                        .as(name)
                        .matches("(?i)name|.*(tbl|table).*");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"risk", "RISK", " risk ", "@hive#risk", "@HIVE#Risk"})
    void spellingsOfADatabaseNameOneTable(String database) {
        Struct arguments = Struct.EMPTY.with(1, Value.string(database)).with(2, Value.string("Trades"));

        assertThat(TableFields.ARGUMENTS.read(arguments).map(TableRef::name)).contains(TableName.parse("risk.trades"));
    }

    @Test
    void anotherCatalogHoldsAnotherTable() {
        assertThat(TableRef.inCatalog("hive", "risk", "trades").name()).isEqualTo(TableName.parse("risk.trades"));
        assertThat(TableRef.inCatalog("spark", "risk", "trades").name())
                .isEqualTo(TableName.parse("@spark#risk.trades"))
                .isNotEqualTo(TableName.parse("risk.trades"));
    }
}
