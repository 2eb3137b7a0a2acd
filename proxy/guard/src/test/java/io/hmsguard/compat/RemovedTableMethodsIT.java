package io.hmsguard.compat;

import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.testing.HiveApi;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.util.List;
import org.apache.thrift.TBase;
import org.apache.thrift.TFieldIdEnum;
import org.apache.thrift.protocol.TMessageType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Calls are written and read by Hive 2.3's own structs, which Spark uses. */
class RemovedTableMethodsIT {
    private static final HiveApi HIVE_2 = new HiveApi("2.3.10");

    private static byte[] request(String method, Object... arguments) throws Exception {
        return Messages.call(method, filled(HIVE_2.newStruct("ThriftHiveMetastore$" + method + "_args"), arguments));
    }

    private static <F extends TFieldIdEnum> TBase<?, F> filled(TBase<?, F> struct, Object... values) {
        for (int i = 0; i < values.length; i++) {
            struct.setFieldValue(struct.fieldForId(i + 1), values[i]);
        }
        return struct;
    }

    private static String call(Client client, String method, Object... arguments) throws Exception {
        byte[] reply = client.raw().call(request(method, arguments));
        assertThat(Messages.header(reply).name).isEqualTo(method);
        assertThat(Messages.header(reply).type).isEqualTo(TMessageType.REPLY);
        return Messages.body(reply, HIVE_2.newStruct("ThriftHiveMetastore$" + method + "_result"))
                .toString();
    }

    @Test
    void anOldClientOpensTablesOnAMetastoreThatLacksItsMethods() throws Exception {
        try (Rig rig = new Rig("")) {
            assertThat(Messages.header(rig.direct().raw().call(request("get_table", DB, "big"))).type)
                    .isEqualTo(TMessageType.EXCEPTION);
            Client client = rig.connect();

            assertThat(call(client, "get_table", DB, "big")).contains("success:Table(tableName:big, dbName:risk");
            assertThat(call(client, "get_table", "@hive#risk", "ten")).contains("success:Table(tableName:ten");
            assertThat(call(client, "get_table", DB, "missing")).contains("o2:NoSuchObjectException");
            assertThat(call(client, "get_table_objects_by_name", DB, List.of("big", "missing", "ten")))
                    .contains("tableName:big", "tableName:ten");
            assertThat(rig.upstreamMethods()).containsOnlyOnce("get_table");
        }
    }

    @Test
    @Tag("engines")
    void aMetastoreThatHasThemGetsThemUnchanged() throws Exception {
        try (Rig rig = new Rig(Metastores.of(HiveVersion.HIVE_3_1), "", "")) {
            for (byte[] request : List.of(request("get_table", DB, "big"), request("get_table", DB, "missing"))) {
                assertThat(rig.connect().raw().call(request))
                        .isEqualTo(rig.direct().raw().call(request));
            }
            assertThat(rig.upstreamMethods()).containsOnly("get_table");
        }
    }
}
