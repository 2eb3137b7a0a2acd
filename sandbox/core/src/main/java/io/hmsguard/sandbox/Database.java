package io.hmsguard.sandbox;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;

/** A metastore's database, with the official Hive 4 schema. */
public interface Database extends Closeable {
    /** The metastore settings that connect to it. */
    Map<String, String> connectionSettings();

    /** Writes a table's rows directly, a hundred times faster than the metastore's API would. */
    void seed(SampleTable table, Path warehouse) throws SQLException;

    static String officialSchema(String dialect) throws IOException {
        return Files.readString(
                Checkout.root().resolve("sandbox/metastore4/target/schema/hive-schema-4.0.0." + dialect + ".sql"));
    }
}
