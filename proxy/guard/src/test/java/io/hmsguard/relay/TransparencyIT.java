package io.hmsguard.relay;

import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.GetDatabaseObjectsRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The ways in which other proxies have broken their clients. */
class TransparencyIT {
    private Rig rig;

    @BeforeEach
    void start() throws Exception {
        rig = new Rig("max-partitions: 10");
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
    }

    private static void string(TProtocol out, int id, String value) throws TException {
        out.writeFieldBegin(new TField("", TType.STRING, (short) id));
        out.writeString(value);
    }

    private static byte[] callWithoutStrictHeader() throws TException {
        byte[] strict = Messages.call("get_all_tables", new ThriftHiveMetastore.get_all_tables_args(DB));
        int nameEnd = 8 + "get_all_tables".length();
        return Bytes.concat(
                Arrays.copyOfRange(strict, 4, nameEnd),
                new byte[] {TMessageType.CALL},
                Arrays.copyOfRange(strict, nameEnd, strict.length));
    }

    @Test
    @Tag("engines")
    void hive3AnswersACallWithoutTheStrictHeaderAsItDoesDirectly() throws Exception {
        byte[] call = callWithoutStrictHeader();
        try (Rig older = new Rig(Metastores.of(HiveVersion.HIVE_3_1), "", "")) {
            assertThat(older.connect().raw().call(call))
                    .isEqualTo(older.direct().raw().call(call));
        }
    }

    @Test
    void hive4HangsUpOnItAsItDoesDirectly() throws Exception {
        byte[] call = callWithoutStrictHeader();
        for (Client client : List.of(rig.direct(), rig.connect())) {
            assertThatThrownBy(() -> client.raw().call(call)).isInstanceOf(TTransportException.class);
        }
        assertThat(rig.upstreamCalls()).map(Tap.Seen::request).containsExactly(call);
    }

    @Test
    void unknownEnumValuesAndFieldsReachTheMetastoreAsTheyWereSent() throws Exception {
        byte[] table = Messages.encode(new TMessage("get_table_req", TMessageType.CALL, 1), out -> {
            out.writeFieldBegin(new TField("", TType.STRUCT, (short) 1));
            string(out, 1, DB);
            string(out, 2, "big");
            out.writeFieldBegin(new TField("", TType.STRUCT, (short) 3));
            out.writeFieldBegin(new TField("", TType.LIST, (short) 1));
            out.writeListBegin(new TList(TType.I32, 1));
            out.writeI32(4711);
            out.writeFieldStop();
            string(out, 99, "from a later Hive");
            out.writeFieldStop();
            out.writeFieldStop();
        });
        byte[] listing = Messages.encode(new TMessage("get_partitions", TMessageType.CALL, 2), out -> {
            string(out, 99, "from a later Hive");
            string(out, 2, "small");
            string(out, 1, DB);
            out.writeFieldStop();
        });

        for (byte[] request : List.of(table, listing)) {
            assertThat(rig.connect().raw().call(request))
                    .isEqualTo(rig.direct().raw().call(request));
            assertThat(rig.upstreamCalls()).last().extracting(Tap.Seen::request).isEqualTo(request);
        }
    }

    @Test
    void anUnknownMethodErrorKeepsItsType() {
        assertThatThrownBy(() -> rig.api().get_databases_req(new GetDatabaseObjectsRequest()))
                .isInstanceOfSatisfying(
                        TApplicationException.class,
                        e -> assertThat(e.getType()).isEqualTo(TApplicationException.UNKNOWN_METHOD));
    }

    @Test
    void aWriteWhoseReplyIsLostIsSentOnceAndNeverReportedAsFailed() throws Exception {
        String name = Metastores.newTable(0, 0).name();
        GetTableRequest request = new GetTableRequest(DB, name);
        Table table = rig.api().get_table_req(request).getTable();
        table.putToParameters("snapshot", "2");
        rig.tap.inject((call, metastore) -> {
            byte[] reply = metastore.call(call.request());
            if (call.method().equals("alter_table")) {
                throw new IOException("the reply is lost");
            }
            return reply;
        });

        assertThatThrownBy(() -> rig.api().alter_table(DB, name, table)).isInstanceOf(TTransportException.class);

        assertThat(rig.upstreamMethods()).containsOnlyOnce("alter_table");
        assertThat(rig.api().get_table_req(request).getTable().getParameters()).containsEntry("snapshot", "2");
    }
}
