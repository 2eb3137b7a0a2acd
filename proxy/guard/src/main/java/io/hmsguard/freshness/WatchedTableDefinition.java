package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.SchemaSource;
import io.hmsguard.warehouse.Location;
import io.hmsguard.warehouse.TableFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What freshness needs of a table, as the metastore last gave it. */
record WatchedTableDefinition(
        HiveTable table, TableFormat format, @Nullable Location location) {
    static WatchedTableDefinition of(HiveTable table, HadoopFileSystems hadoop) {
        return new WatchedTableDefinition(
                table,
                TableFormat.of(table),
                table.storage()
                        .string(HiveTable.LOCATION)
                        .flatMap(Location::parse)
                        .map(hadoop::qualify)
                        .filter(place -> !place.isHttp())
                        .orElse(null));
    }

    /** Returns whether the data is simply the files in folders. Impala refreshes no other table by partition. */
    boolean isPlainFiles() {
        return format == TableFormat.PLAIN && location != null;
    }

    /** The identity changes when the table moves or is recreated, so that it has other files. */
    String identity() {
        return table.createTime() + " " + location;
    }

    /** The shape changes when Impala would read the table wrongly until it is refreshed. */
    String shape() {
        String text = List.of(table.columns(), table.serde(), SchemaSource.of(table), String.valueOf(location))
                .toString();
        return Hashing.murmur3_128().hashString(text, UTF_8) + TableDefinitionChange.impalaSuffix(table);
    }
}
