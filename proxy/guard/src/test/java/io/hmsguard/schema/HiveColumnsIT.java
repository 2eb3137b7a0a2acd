package io.hmsguard.schema;

import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.metastore.Column;
import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Metastores;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** The metastore answers {@code get_fields} by running Hive's own {@code AvroSerDe}. */
class HiveColumnsIT {
    private static Path file;
    private static String table;
    private static Client direct;

    @Property(tries = 200, seed = "20261225")
    void theGuardsColumnsAreHives(@ForAll long seed) throws Exception {
        String schema = RandomSchemas.of(seed);
        Files.writeString(file, schema);

        List<Column> hives = direct.api().get_fields(DB, table).stream()
                .map(field -> new Column(field.getName(), field.getType(), field.getComment()))
                .toList();

        assertThat(AvroSchema.parse(schema).columns()).as(schema).isEqualTo(hives);
    }

    @BeforeContainer
    static void createTable() throws Exception {
        file = Metastores.hive4().warehouse().resolveSibling("generated.avsc");
        table = AvroTables.withUrl(file.toUri());
        direct = Client.connect(Metastores.hive4().port());
    }

    @AfterContainer
    static void disconnect() throws Exception {
        direct.close();
    }
}
