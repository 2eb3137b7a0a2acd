package io.hmsguard.dataset;

import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.warehouse.Location;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A folder of files, and the table that is to show them.
 *
 * @param schema the Avro schema that the columns come from, unless they are listed
 * @param schemaFolder where an Avro table's schema versions go, if that is declared
 */
public record Dataset(
        TableName table,
        Location location,
        StorageFormat storage,
        List<Column> columns,
        @Nullable AvroSchema schema,
        @Nullable Location schemaFolder,
        Partitioning partitioning,
        Map<String, String> properties,
        Existing existing) {
    /** What to do with a table of this name that the dataset did not create. */
    public enum Existing {
        FAIL,
        USE,
        POSSESS
    }
}
