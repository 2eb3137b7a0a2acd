package io.hmsguard.split;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTablesExtRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hive 4 loads at once all the tables that a pattern matches. Their order is not stated, so it is not compared. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TablePatternsIT {
    private static final String DATABASE = "table_patterns";
    private static final String EXTENDED = "get_tables_ext";

    private Rig rig;
    private Client direct;
    private Client guarded;

    @BeforeAll
    void start() throws Exception {
        Metastore metastore = Metastores.of(HiveVersion.HIVE_4_0);
        rig = new Rig(metastore, "", "");
        rig.setPolicy("{version: 1, load: {max-bytes-in-flight: 1MB}}");
        direct = rig.direct();
        guarded = rig.connect();
        Database database = new Database();
        database.setName(DATABASE);
        direct.api().create_database(database);
        for (int i = 0; i < 13; i++) {
            // The second name would match the first if an underscore were a wildcard.
            for (String name : List.of("wide_" + i, "widex" + i)) {
                direct.api().create_table(new SampleTable(DATABASE, name, 1, 1, 250).toTable(metastore.warehouse()));
            }
        }
        direct.api().create_table(new SampleTable(DATABASE, "narrow", 1, 1, 1).toTable(metastore.warehouse()));
    }

    @BeforeEach
    void forgetCalls() {
        rig.tap.forget();
    }

    @AfterAll
    void stop() throws Exception {
        direct.api().drop_database(DATABASE, true, true);
        rig.close();
    }

    private static GetTablesExtRequest extended(String pattern, int limit) {
        GetTablesExtRequest request = new GetTablesExtRequest("hive", DATABASE, pattern, 3);
        request.setLimit(limit);
        request.setProcessorCapabilities(List.of("EXTREAD"));
        return request;
    }

    @ParameterizedTest
    @ValueSource(strings = {"*", ".*", "WIDE*", "wide_*|widex*|missing"})
    void aLargeReadIsSplitAndHasTheSameTables(String pattern) throws Exception {
        GetTablesRequest objects = new GetTablesRequest(DATABASE);
        objects.setTablesPattern(pattern);

        assertThat(guarded.api().get_tables(DATABASE, pattern))
                .hasSizeGreaterThanOrEqualTo(26)
                .containsExactlyInAnyOrderElementsOf(direct.api().get_tables(DATABASE, pattern));
        assertThat(guarded.api().get_tables_ext(extended(pattern, -1)))
                .containsExactlyInAnyOrderElementsOf(direct.api().get_tables_ext(extended(pattern, -1)));
        assertThat(rig.upstreamMethods()).doesNotContain("get_tables");
        assertThat(rig.upstreamMethods()).filteredOn(EXTENDED::equals).hasSizeGreaterThan(5);

        rig.tap.forget();
        assertThat(guarded.api().get_table_objects_by_name_req(objects).getTables())
                .containsExactlyInAnyOrderElementsOf(
                        direct.api().get_table_objects_by_name_req(objects).getTables());
        assertThat(rig.upstreamMethods())
                .filteredOn("get_table_objects_by_name_req"::equals)
                .hasSizeGreaterThan(5);
    }

    @Test
    void aReadWhoseLimitChoosesAmongTheTablesRunsWhole() throws Exception {
        Client.Call call = api -> api.get_tables_ext(extended("wide*", 25));

        assertThat(guarded.replyTo(call)).isEqualTo(direct.replyTo(call));

        assertThat(rig.upstreamMethods()).containsOnlyOnce(EXTENDED);
    }

    @ParameterizedTest
    @CsvSource({"table_patterns, wide_1*", "table_patterns, narrow", "missing, *", "table_*, *", "@hive#, *"})
    void aSmallReadGetsTheMetastoresOwnReply(String database, String pattern) throws Exception {
        Client.Call call = api -> api.get_tables(database, pattern);

        assertThat(guarded.replyTo(call)).isEqualTo(direct.replyTo(call));

        assertThat(rig.upstreamMethods()).containsOnlyOnce("get_tables");
    }
}
