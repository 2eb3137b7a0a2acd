package io.hmsguard.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.hmsguard.testing.HiveApi;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableOfCallsTest {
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
            "alter_partition",
            "alter_partition_with_environment_context",
            "update_partition_column_statistics",
            "delete_partition_column_statistics",
            "markPartitionForEvent",
            "isPartitionMarkedForEvent",
            "partition_name_has_valid_characters",
            "partition_name_to_spec",
            "partition_name_to_vals",
            // Writes no larger than their own request.
            "alter_partitions",
            "alter_partitions_req",
            "alter_partitions_with_environment_context",
            "update_partition_column_statistics_req",
            "add_dynamic_partitions",
            // A count, made in the database.
            "get_num_partitions_by_filter");

    private static List<String> classified() {
        List<String> methods = new ArrayList<>(ListingMethods.BY_NAME.keySet());
        methods.addAll(WriteMethods.BY_NAME.keySet());
        methods.addAll(UNGUARDED);
        return methods;
    }

    @ParameterizedTest
    @FieldSource("io.hmsguard.testing.HiveApi#VERSIONS")
    void everyPartitionMethodIsClassified(String version) throws Exception {
        assertThat(new HiveApi(version).methods())
                .filteredOn(method -> method.matches("(?i).*(partition|part_).*"))
                .hasSizeGreaterThan(40)
                .isSubsetOf(classified());
    }

    @Test
    void everyClassifiedMethodExistsAndIsListedOnce() throws Exception {
        Set<String> real = new HashSet<>();
        for (String version : HiveApi.VERSIONS) {
            real.addAll(new HiveApi(version).methods());
        }
        assertThat(classified()).doesNotHaveDuplicates().isSubsetOf(real);
    }

    @ParameterizedTest
    @FieldSource("io.hmsguard.testing.HiveApi#VERSIONS")
    void refusalsUseEachMethodsOwnMetaException(String version) throws Exception {
        HiveApi api = new HiveApi(version);
        for (String name : api.methods()) {
            ListingMethod method = ListingMethods.BY_NAME.get(name);
            if (method != null && method.refusal() instanceof RefusalForm.MetaException form) {
                assertThat(api.metaExceptionField(name)).as(name).contains(form.field());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"risk", "RISK", " risk ", "@hive#risk", "@HIVE#Risk"})
    void spellingsOfADatabaseNameOneTable(String database) {
        Struct arguments = Struct.EMPTY.with(1, Value.string(database)).with(2, Value.string("Trades"));

        assertThat(TableFields.ARGUMENTS.read(arguments).map(TableRef::name)).contains(TableName.parse("risk.trades"));
    }

    @ParameterizedTest
    @FieldSource("io.hmsguard.testing.HiveApi#VERSIONS")
    void everyCallThatStoresATableOrPartitionIsKnownWithItsMetaException(String version) throws Exception {
        HiveApi api = new HiveApi(version);
        Set<String> known = Sets.union(
                Sets.union(TableCalls.TABLE_WRITES.keySet(), TableCalls.PARTITION_WRITES.keySet()),
                Set.of(TableCalls.ADD_PARTITION_SPECS));

        assertThat(api.methods())
                .filteredOn(method -> method.matches("(create|alter|add|rename)_(table|partition).*"))
                .isNotEmpty()
                .isSubsetOf(known);
        for (String name : Sets.intersection(api.methods(), TableCalls.TABLE_WRITES.keySet())) {
            assertThat(api.metaExceptionField(name).map(RefusalForm.MetaException::new))
                    .as(name)
                    .contains((RefusalForm.MetaException)
                            TableCalls.TABLE_WRITES.get(name).refusal());
        }
    }

    @Test
    void everyWriteSaysWhatItMakesStale() {
        assertThat(Iterables.concat(WriteMethods.BY_NAME.keySet(), TableCalls.PARTITION_WRITES.keySet()))
                .allMatch(Effects::isKnown);
    }

    @Test
    void anotherCatalogHoldsAnotherTable() {
        assertThat(TableRef.inCatalog("hive", "risk", "trades").name()).isEqualTo(TableName.parse("risk.trades"));
        assertThat(TableRef.inCatalog("spark", "risk", "trades").name())
                .isEqualTo(TableName.parse("@spark#risk.trades"))
                .isNotEqualTo(TableName.parse("risk.trades"));
    }
}
