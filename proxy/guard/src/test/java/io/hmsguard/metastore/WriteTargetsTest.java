package io.hmsguard.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.hmsguard.testing.HiveApi;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the places where writes name their targets to the generated classes of each release. */
class WriteTargetsTest {
    static List<String> versions() {
        return HiveApi.VERSIONS;
    }

    @ParameterizedTest
    @MethodSource("versions")
    void theFieldIdsAreHives(String version) throws Exception {
        HiveApi api = new HiveApi(version);
        SoftAssertions softly = new SoftAssertions();
        for (String method : Sets.intersection(WriteTargets.ELSEWHERE.keySet(), api.methods())) {
            TableLocator locator = WriteTargets.ELSEWHERE.get(method);
            TableFields fields = locator.fields();
            softly.assertThat(api.argumentName(method, locator.path(), fields.database()))
                    .as(method)
                    .matches("(?i)(db_?|oldDb|database)?name|database|(fk)?table_db");
            if (fields.table() != TableFields.NONE) {
                softly.assertThat(api.argumentName(method, locator.path(), fields.table()))
                        .as(method)
                        .matches("(?i)(fk)?table_?name|objectName");
            }
            if (fields.catalog() != TableFields.NONE && !version.startsWith("2")) {
                softly.assertThat(api.argumentName(method, locator.path(), fields.catalog()))
                        .as(method)
                        .matches("cat(alog)?Name");
            }
        }
        softly.assertAll();
    }

    @Test
    void everyWriteThatNamesATableOrADatabaseIsJudged() {
        assertThat(HiveMethods.ALL)
                .filteredOn(method -> method.isWrite() && !WriteTargets.mayHaveAny(method))
                .map(HiveMethod::name)
                .filteredOn(name ->
                        name.matches("(?i).*(table|partition|database|constraint|stat(istic)?s|index|function).*"))
                .containsExactlyInAnyOrder(
                        // These store nothing, or belong to a transaction whose lock was judged.
                        "translate_table_dryrun",
                        "add_dynamic_partitions",
                        "update_transaction_statistics",
                        "add_runtime_stats");
    }
}
