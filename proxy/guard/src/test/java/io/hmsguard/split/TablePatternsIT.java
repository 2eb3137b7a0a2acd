package io.hmsguard.split;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

/** Hive 4 loads at once all the tables that a pattern matches. Their order is not stated, so it is not compared. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TablePatternsIT {
    private static final String DATABASE = "table_patterns";
    private static final String EXTENDED = "get_tables_ext";

    private final List<String> databases = new ArrayList<>();
    private Metastore metastore;
    private Rig rig;
    private Client direct;
    private Client guarded;

    @BeforeAll
    void start() throws Exception {
        metastore = Metastores.of(HiveVersion.HIVE_4_0);
        rig = new Rig(metastore, "", "");
        rig.setPolicy("{version: 1, load: {max-bytes-in-flight: 1MB}}");
        direct = rig.direct();
        guarded = rig.connect();
        // The second name would match the first if an underscore were a wildcard.
        List<String> wide = IntStream.range(0, 13)
                .boxed()
                .flatMap(i -> Stream.of("wide_" + i, "widex" + i))
                .toList();
        create(DATABASE, wide);
        direct.api().create_table(new SampleTable(DATABASE, "narrow", 1, 1, 1).toTable(metastore.warehouse()));
        create("table-patterns.eu", wide);
        // Hive reads the dot as a wildcard, and so mixes in the tables of the other database.
        create("table.patterns", List.of("wide_1"));
    }

    private void create(String name, List<String> wideTables) throws Exception {
        Database database = new Database();
        database.setName(name);
        direct.api().create_database(database);
        databases.add(name);
        for (String table : wideTables) {
            direct.api().create_table(new SampleTable(name, table, 1, 1, 250).toTable(metastore.warehouse()));
        }
    }

    @BeforeEach
    void forgetCalls() {
        rig.tap.forget();
    }

    @AfterAll
    void stop() throws Exception {
        for (String database : Lists.reverse(databases)) {
            direct.api().drop_database(database, true, true);
        }
        rig.close();
    }

    private static GetTablesExtRequest extended(String database, String pattern, int limit) {
        GetTablesExtRequest request = new GetTablesExtRequest("hive", database, pattern, 3);
        request.setLimit(limit);
        request.setProcessorCapabilities(List.of("EXTREAD"));
        return request;
    }

    @ParameterizedTest
    @CsvSource({
        "table_patterns, *",
        "table_patterns, .*",
        "table_patterns, WIDE*",
        "table_patterns, wide_*|widex*|missing",
        "table-patterns.eu, *",
        "Table-Patterns.EU, wide*"
    })
    void aLargeReadIsSplitAndHasTheSameTables(String database, String pattern) throws Exception {
        GetTablesRequest objects = new GetTablesRequest(database);
        objects.setTablesPattern(pattern);

        assertThat(guarded.api().get_tables(database, pattern))
                .hasSizeGreaterThanOrEqualTo(26)
                .containsExactlyInAnyOrderElementsOf(direct.api().get_tables(database, pattern));
        assertThat(guarded.api().get_tables_ext(extended(database, pattern, -1)))
                .containsExactlyInAnyOrderElementsOf(direct.api().get_tables_ext(extended(database, pattern, -1)));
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
        Client.Call call = api -> api.get_tables_ext(extended(DATABASE, "wide*", 25));

        assertThat(guarded.replyTo(call)).isEqualTo(direct.replyTo(call));

        assertThat(rig.upstreamMethods()).containsOnlyOnce(EXTENDED);
    }

    @ParameterizedTest
    @CsvSource({
        "table_patterns, wide_1*",
        "table_patterns, narrow",
        "missing, *",
        "table_*, *",
        "table.patterns, *",
        "table.pattern., *",
        "table_patterns|default, *",
        "@hive#, *"
    })
    void anyOtherReadGetsTheMetastoresOwnReply(String database, String pattern) throws Exception {
        Client.Call call = api -> api.get_tables(database, pattern);

        assertThat(guarded.replyTo(call)).isEqualTo(direct.replyTo(call));

        assertThat(rig.upstreamMethods()).containsOnlyOnce("get_tables");
    }
}
