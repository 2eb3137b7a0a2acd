package io.hmsguard.testing;

import static io.hmsguard.testing.Metastores.DB;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/** Avro tables for one test each. They are partitioned by desk and day, and store the one column {@code id}. */
public final class AvroTables {
    private static final AtomicInteger NEXT = new AtomicInteger();

    private AvroTables() {}

    /** Not stored yet. The parameters are keys and values in turn. */
    public static Table draft(String... parameters) {
        return draftIn(Metastores.hive4().warehouse(), parameters);
    }

    public static Table draftIn(Path warehouse, String... parameters) {
        Table table = new SampleTable(DB, "avro_" + NEXT.incrementAndGet(), 1, 1, 1).toTable(warehouse);
        table.getSd().setCols(new ArrayList<>(List.of(new FieldSchema("id", "bigint", null))));
        for (int i = 0; i < parameters.length; i += 2) {
            table.putToParameters(parameters[i], parameters[i + 1]);
        }
        return table;
    }

    /** Stores it directly, and returns its name. */
    public static String store(Table table) throws IOException, TException {
        try (Client direct = Client.connect(Metastores.hive4().port())) {
            direct.api().create_table(table);
        }
        return table.getTableName();
    }

    public static String withUrl(Object url) throws IOException, TException {
        return store(draft(Schemas.URL_KEY, url.toString()));
    }

    public static Table read(ThriftHiveMetastore.Client api, String name) throws TException {
        return api.get_table_req(new GetTableRequest(DB, name)).getTable();
    }

    /** As the metastore has it. */
    public static Table stored(String name) throws IOException, TException {
        try (Client direct = Client.connect(Metastores.hive4().port())) {
            return read(direct.api(), name);
        }
    }

    public static void setParameter(ThriftHiveMetastore.Client api, String name, String key, Object value)
            throws TException {
        Table table = read(api, name);
        table.putToParameters(key, value.toString());
        api.alter_table(DB, name, table);
    }

    public static List<String> columnNames(ThriftHiveMetastore.Client api, String name) throws TException {
        return api.get_fields(DB, name).stream().map(FieldSchema::getName).toList();
    }
}
