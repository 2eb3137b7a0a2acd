package io.hmsguard.schema;

import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.InMemoryCatalog;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.Schemas;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/** The set-up of {@link WithSchemaFolder} and the tables of {@link AvroTables}, over a scripted metastore. */
abstract class WithScriptedAvroTables extends WithSchemaFolder {
    @Override
    Rig newRig() throws Exception {
        return Rig.scripted("");
    }

    static Table draft(String... parameters) {
        return AvroTables.draftIn(InMemoryCatalog.WAREHOUSE, parameters);
    }

    String store(Table table) throws TException {
        rig.catalog().create_table(table);
        return table.getTableName();
    }

    String withUrl(Object url) throws TException {
        return store(draft(Schemas.URL_KEY, url.toString()));
    }

    Table stored(String name) throws TException {
        return rig.catalog().table(Metastores.DB, name);
    }
}
