package io.hmsguard.testing;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.ELEVEN;
import static io.hmsguard.testing.Metastores.TEN;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.ScriptedMetastore.HANG_UP;
import static io.hmsguard.testing.ScriptedMetastore.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A guard in front of a scripted metastore passes on whatever the script says. */
class ScriptedMetastoreTest {
    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TEN, ELEVEN);

    @AutoClose
    private final Rig rig = new Rig(metastore, "max-partitions: 10", "");

    ScriptedMetastoreTest() throws Exception {}

    @Test
    void listingsAreCountedAndJudged() throws Exception {
        ThriftHiveMetastore.Client api = rig.as("ana");
        assertThat(api.get_partitions(DB, "ten", ALL)).hasSize(10);
        assertRefused(() -> api.get_partitions(DB, "eleven", ALL));
        assertThat(metastore.methods())
                .containsExactly("set_ugi", "get_partition_names_ps", "get_partitions", "get_partition_names_ps");
        assertThat(metastore.calls().get(1).user()).isEqualTo("ana");
    }

    @Test
    void repliesErrorsAndHangUpsReachTheClient() throws Exception {
        ThriftHiveMetastore.Client api = rig.api();
        metastore.once("get_all_tables", call -> List.of("other"));
        assertThat(api.get_all_tables(DB)).containsExactly("other");
        metastore.once("get_all_tables", fails(new MetaException("broken")));
        assertThatThrownBy(() -> api.get_all_tables(DB))
                .isInstanceOf(MetaException.class)
                .hasMessage("broken");
        assertThat(api.get_all_tables(DB)).containsExactly("eleven", "ten");
        metastore.once("get_all_tables", HANG_UP);
        assertThatThrownBy(() -> api.get_all_tables(DB)).isInstanceOf(TTransportException.class);
    }

    @Test
    void aHeldCallDelaysNoOther() throws Exception {
        HeldCalls held = metastore.hold("get_all_databases");
        Future<List<String>> slow = rig.inBackground(rig.api()::get_all_databases);
        held.awaitArrivals(1);
        assertThat(rig.api().get_all_tables(DB)).hasSize(2);
        assertThat(slow).isNotDone();
        held.letOnePass();
        assertThat(slow.get()).containsExactly(DB);
    }
}
