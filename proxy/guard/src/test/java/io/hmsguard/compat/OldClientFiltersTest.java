package io.hmsguard.compat;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedCall;
import io.hmsguard.testing.ScriptedMetastore;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByFilterRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_num_partitions_by_filter_args;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_partitions_by_filter_args;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_partitions_by_filter_req_args;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The filter that reaches the metastore. {@link SparkFiltersIT} shows that it finds the right rows. */
class OldClientFiltersTest {
    private static final String PREFIX = "day like \"2010-01.*\"";

    /** Each line has a filter as Spark writes it and, if that differs, what Hive 4 gets. */
    private static final List<String> ON_HIVE_4 = """
            day like "2010-01.*" | day like "2010-01%"
            day like ".*a_b%c.d.*" | day like "%a\\_b\\%c_d%"
            day like "a\\b.*" | day like "a\\\\b%"
            (day like ".*a"b.*" or desk = "x") | (day like '%a"b%' or desk = "x")
            day like 'a".*" and desk = 'b"' | day like 'a"%' and desk = 'b"'
            day like "2010%"
            desk = "day like .* and n = 7 or x"
            desk = "a_b" and day != "2010-01-01" and n != 7
            desk != "a_b" | (desk < "a_b" or desk > "a_b")
            "a/b" != desk | (desk < "a/b" or desk > "a/b")
            n = 7 and -3 = m | (n >= 7 and n <= 7) and (m >= -3 and m <= -3)
            day = 2010-01-01 and 2010-01-01 = day
            (n) in (1, 7) | ((n >= 1 and n <= 1) or (n >= 7 and n <= 7))
            (desk) not in ("a", "b_)") | (desk != "a" and (desk < "b_)" or desk > "b_)"))
            (desk) in ("a_b", "c")
            desk = "a\\" and n = 7 or b"
            """.lines().toList();

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(BIG);

    @AutoClose
    private final Rig rig = new Rig(metastore, "max-partitions: 10", "");

    OldClientFiltersTest() throws Exception {
        metastore.on("get_num_partitions_by_filter", call -> 0);
        metastore.on("get_partitions_by_filter(_req)?", call -> List.of());
    }

    /** Checks that the guard counted the same filter as it sent. */
    private String sentFor(ThriftHiveMetastore.Client api, String filter) throws Exception {
        metastore.forgetCalls();
        api.get_partitions_by_filter(DB, "big", filter, ALL);
        List<ScriptedCall> calls = new ArrayList<>(metastore.calls());
        String sent = calls.remove(calls.size() - 1)
                .args(get_partitions_by_filter_args.class)
                .getFilter();
        assertThat(calls.get(calls.size() - 1)
                        .args(get_num_partitions_by_filter_args.class)
                        .getFilter())
                .isEqualTo(sent);
        return sent;
    }

    @Test
    void sparksFiltersAreTranslatedForHive4EvenOnAConnectionThatHasReadNoTable() throws Exception {
        for (String line : ON_HIVE_4) {
            String[] forms = line.split(" \\| ", -1);
            assertThat(sentFor(rig.api(), forms[0])).isEqualTo(forms[forms.length - 1]);
        }
    }

    @Test
    void anOlderMetastoreGetsThemAsTheyAreButForBrokenQuotes() throws Exception {
        metastore.withMethodsOf("3.1.3");
        var spark = rig.api();
        assertThat(sentFor(spark, PREFIX + " and n = 7")).isEqualTo(PREFIX + " and n = 7");
        assertThat(sentFor(spark, "day like \".*\"b'")).isEqualTo("day like '.*\"b'");
    }

    @Test
    void aHive4ClientsFiltersStayUntouched() throws Exception {
        rig.api().get_partitions_by_filter_req(new GetPartitionsByFilterRequest(DB, "big", PREFIX));
        ScriptedCall last = metastore.calls().get(metastore.calls().size() - 1);
        assertThat(last.args(get_partitions_by_filter_req_args.class).getReq().getFilter())
                .isEqualTo(PREFIX);

        var hive4 = rig.as("hive");
        hive4.get_table_req(new GetTableRequest(DB, "big"));
        assertThat(sentFor(hive4, PREFIX)).isEqualTo(PREFIX);
    }
}
