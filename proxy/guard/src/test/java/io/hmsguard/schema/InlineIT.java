package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.draft;
import static io.hmsguard.testing.AvroTables.read;
import static io.hmsguard.testing.AvroTables.store;
import static io.hmsguard.testing.AvroTables.stored;
import static io.hmsguard.testing.AvroTables.withUrl;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.AlterPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.AlterTableRequest;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionListComposingSpec;
import org.apache.hadoop.hive.metastore.api.PartitionSpec;
import org.apache.hadoop.hive.metastore.api.PartitionSpecWithSharedSD;
import org.apache.hadoop.hive.metastore.api.PartitionWithoutSD;
import org.apache.hadoop.hive.metastore.api.RenamePartitionRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;
import org.junit.jupiter.api.Test;

/** Inlined schemas in every call that reads from or writes to a real metastore. */
class InlineIT extends WithSchemaFolder {
    @Test
    void everyTableReadGetsTheSchemaAndNothingElseChanges() throws Exception {
        String name = withUrl(file("1.avsc", "\uFEFF/* a comment */\r\n" + V2));
        GetTablesRequest many = new GetTablesRequest(DB);
        many.setTblNames(List.of(name));
        Client old = rig.connect();
        byte[] reply = old.raw().call(Messages.encode(new TMessage("get_table", TMessageType.CALL, 1), out -> {
            out.writeFieldBegin(new TField("", TType.STRING, (short) 1));
            out.writeString(DB);
            out.writeFieldBegin(new TField("", TType.STRING, (short) 2));
            out.writeString(name);
            out.writeFieldStop();
        }));

        for (Table table : List.of(
                read(api, name),
                api.get_table_objects_by_name_req(many).getTables().get(0))) {
            String literal = table.getParameters().remove(LITERAL_KEY);
            assertThat(new Schema.Parser().parse(literal).getFields())
                    .isEqualTo(new Schema.Parser().parse(V2).getFields());
            assertThat(table.getParameters()).isEqualTo(stored(name).getParameters());
            assertThat(table.getSd()).isEqualTo(stored(name).getSd());
            assertThat(new String(reply, UTF_8)).contains(literal);
        }
    }

    @Test
    void whatMustNotBeInlinedPassesByteForByte() throws Exception {
        String url = file("1.avsc", V2);
        Table serdeLiteral = draft(URL_KEY, url);
        serdeLiteral.getSd().getSerdeInfo().putToParameters(LITERAL_KEY, V1);
        Table notAvro = draft(URL_KEY, url);
        notAvro.getSd().getSerdeInfo().setSerializationLib("org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe");

        for (String name : List.of(
                store(serdeLiteral),
                store(notAvro),
                store(draft(URL_KEY, url, LITERAL_KEY, V1)),
                store(draft(URL_KEY, url, LITERAL_KEY, "none")),
                withUrl("none"),
                withUrl("relative.avsc"),
                withUrl(root.resolve("missing.avsc")),
                withUrl(file("half.avsc", V2.substring(0, 30))),
                "no_such_table")) {
            Client.Call call = client -> read(client, name);
            assertThat(rig.connect().replyTo(call))
                    .as(name)
                    .isEqualTo(rig.direct().replyTo(call));
        }
    }

    @Test
    void noCallThatStoresATableKeepsTheLiteralEvenUnderALaterPolicy() throws Exception {
        String longSchema = record(ID, "{'name':'text','type':'string','doc':'" + "x".repeat(5000) + "'}");
        Table table = read(api, withUrl(file("1.avsc", longSchema)));
        String name = table.getTableName();
        assertThat(table.getParameters().get(LITERAL_KEY)).hasSizeGreaterThan(5000);
        rig.setPolicy("version: 1");
        List<Client.Call> alters = List.of(
                client -> client.alter_table(DB, name, table),
                client -> client.alter_table_with_cascade(DB, name, table, true),
                client ->
                        client.alter_table_with_environment_context(DB, name, table, new EnvironmentContext(Map.of())),
                client -> client.alter_table_req(new AlterTableRequest(DB, name, table)));
        List<Client.Call> creates = List.of(
                client -> client.create_table(table),
                client -> client.create_table_with_environment_context(table, new EnvironmentContext(Map.of())),
                client -> client.create_table_with_constraints(
                        table, List.of(), List.of(), List.of(), List.of(), List.of(), List.of()),
                client -> client.create_table_req(new CreateTableRequest(table)));

        for (Client.Call write : Iterables.concat(alters, creates)) {
            if (creates.contains(write)) {
                api.drop_table(DB, name, false);
                table.unsetId();
            }
            write.on(api);
            assertThat(stored(name).getParameters()).containsKey(URL_KEY).doesNotContainKey(LITERAL_KEY);
        }
        rig.admin.awaitMetric("schema_literals_total{action=\"stripped\"", 8);
    }

    @Test
    void noCallThatStoresAPartitionKeepsIt() throws Exception {
        String name = withUrl(file("1.avsc", V1));
        String literal = inlined(name);
        Function<String, Partition> on = day -> {
            Partition partition = new SampleTable(DB, name, 1, 1, 1)
                    .toPartition(List.of("d", day), Metastores.hive4().warehouse());
            partition.putToParameters(LITERAL_KEY, literal);
            partition.getSd().getSerdeInfo().putToParameters(LITERAL_KEY, literal);
            partition.setCatName("hive");
            return partition;
        };
        PartitionSpec plain = new PartitionSpec(DB, name, on.apply("5").getSd().getLocation());
        plain.setPartitionList(new PartitionListComposingSpec(List.of(on.apply("5"))));
        PartitionSpec shared = new PartitionSpec(DB, name, on.apply("6").getSd().getLocation());
        shared.setSharedSDPartitionSpec(new PartitionSpecWithSharedSD(
                List.of(new PartitionWithoutSD(
                        List.of("d", "6"), 0, 0, "", on.apply("6").getParameters())),
                on.apply("6").getSd()));
        RenamePartitionRequest rename = new RenamePartitionRequest(DB, name, List.of("d", "2"), on.apply("8"));
        rename.setCatName("hive");
        EnvironmentContext context = new EnvironmentContext(Map.of());
        List<Client.Call> writes = List.of(
                client -> client.add_partition(on.apply("1")),
                client -> client.add_partition_with_environment_context(on.apply("2"), context),
                client -> client.add_partitions(List.of(on.apply("3"))),
                client -> client.add_partitions_req(new AddPartitionsRequest(DB, name, List.of(on.apply("4")), false)),
                client -> client.add_partitions_pspec(List.of(plain)),
                client -> client.add_partitions_pspec(List.of(shared)),
                client -> client.alter_partition(DB, name, on.apply("1")),
                client -> client.alter_partition_with_environment_context(DB, name, on.apply("1"), context),
                client -> client.alter_partitions(DB, name, List.of(on.apply("1"), on.apply("2"))),
                client -> client.alter_partitions_with_environment_context(DB, name, List.of(on.apply("1")), context),
                client -> client.alter_partitions_req(new AlterPartitionsRequest(DB, name, List.of(on.apply("1")))),
                client -> client.rename_partition(DB, name, List.of("d", "1"), on.apply("7")),
                client -> client.rename_partition_req(rename));

        for (Client.Call write : writes) {
            write.on(api);
            assertThat(rig.direct()
                            .api()
                            .get_partitions(DB, name, Metastores.ALL)
                            .toString())
                    .as("write " + writes.indexOf(write))
                    .contains("day=")
                    .doesNotContain(LITERAL_KEY);
        }
    }
}
