package io.hmsguard.testing;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/** Avro tables in a scripted metastore, behind a guard whose one root is a local folder. */
public final class GatedTables implements AutoCloseable {
    public final ScriptedMetastore metastore = new ScriptedMetastore();
    public final Rig rig = new Rig(metastore, "", "");
    public final Path root = Files.createDirectory(rig.path("schemas"));

    private ThriftHiveMetastore.Client api = rig.as("ann");
    private int names;

    /** With these keys under {@code schemas}, in YAML's flow style. */
    public GatedTables(String keys) throws Exception {
        setSchemas(keys);
    }

    public void setSchemas(String keys) throws Exception {
        rig.setPolicy("version: 1\nschemas: {roots: '" + root.toUri() + "', " + keys + "}");
    }

    public ThriftHiveMetastore.Client api() {
        return api;
    }

    public void restart() throws Exception {
        rig.restart();
        api = rig.as("ann");
    }

    /** The first numbered file of a new folder below the root. */
    public Path file(String schema) throws IOException {
        return Files.writeString(
                Files.createDirectory(root.resolve("f" + ++names)).resolve("1.avsc"), schema);
    }

    /** Not stored yet. */
    public Table draft(Object url) {
        Table table = new SampleTable(DB, "t" + ++names, 1, 1, 1).toTable(rig.path("warehouse"));
        table.putToParameters(URL_KEY, url instanceof Path ? "file:" + url : url.toString());
        return table;
    }

    /** Stores it behind the guard's back, and returns its name. */
    public String store(Object url) throws TException {
        Table table = draft(url);
        metastore.catalog.create_table(table);
        return table.getTableName();
    }

    public Table stored(String name) throws TException {
        return metastore.catalog.table(DB, name);
    }

    public Table read(String name) throws TException {
        return AvroTables.read(api, name);
    }

    /** Through the guard, which sees only the change itself. */
    public void alter(String name, String key, String value) throws TException {
        Table table = stored(name);
        table.putToParameters(key, value);
        api.alter_table(DB, name, table);
    }

    public void repoint(String name, String schema) throws IOException, TException {
        alter(name, URL_KEY, "file:" + file(schema));
    }

    /** The dashboard's page of the table's versions, once it has that many. */
    public String awaitVersion(String name, int number) throws Exception {
        String page = "/schemas/table?name=" + DB + "." + name;
        Conditions.eventually(() -> assertThat(rig.admin.get(page).body()).contains("Version " + number));
        return rig.admin.get(page).body();
    }

    @Override
    public void close() throws IOException {
        rig.close();
        metastore.close();
    }
}
