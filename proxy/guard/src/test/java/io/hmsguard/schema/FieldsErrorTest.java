package io.hmsguard.schema;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.ScriptedMetastore.fails;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.testing.GatedTables;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.junit.jupiter.api.Test;

class FieldsErrorTest {
    private static final String ERROR = "java.lang.UnsupportedOperationException: Storage schema reading not supported";

    @Test
    void theRootsAreMentionedOnlyWhereTheyWouldHelp() throws Exception {
        try (GatedTables tables = new GatedTables("inline: false")) {
            tables.metastore.on("get_fields", fails(new MetaException(ERROR)));

            for (String name : List.of(
                    tables.store("none"),
                    tables.store("relative.avsc"),
                    tables.store(tables.root.resolve("missing.avsc")),
                    "no_such_table")) {
                assertThatThrownBy(() -> tables.api().get_fields(DB, name)).hasMessage(ERROR);
            }
            String outside = tables.store(tables.rig.path("outside.avsc"));
            assertThatThrownBy(() -> tables.api().get_fields(DB, outside))
                    .hasMessageStartingWith(ERROR)
                    .hasMessageContaining("schemas.roots");
        }
    }
}
