package io.hmsguard.schema;

import io.hmsguard.config.Location;
import io.hmsguard.metastore.HiveTable;
import java.util.Optional;

/** Where an Avro table takes its schema from, other than its columns. */
public sealed interface SchemaSource {
    String SERDE = "org.apache.hadoop.hive.serde2.avro.AvroSerDe";
    String URL_KEY = "avro.schema.url";
    String LITERAL_KEY = "avro.schema.literal";

    /** For people and logs. */
    String describe();

    /** The schema's own text. */
    record Literal(String text) implements SchemaSource {

        @Override
        public String describe() {
            return "a literal";
        }
    }

    /** A file, as the table names it. */
    record Url(String text) implements SchemaSource {
        @Override
        public String describe() {
            return Location.parse(text).map(Location::toString).orElse("a URL that the guard does not read");
        }
    }

    /** By Hive's precedence, which Spark and Trino share. Empty for a table that is not Avro, or has only columns. */
    static Optional<SchemaSource> of(HiveTable table) {
        if (!table.serde().equals(SERDE)) {
            return Optional.empty();
        }
        return valueOf(table, LITERAL_KEY)
                .<SchemaSource>map(Literal::new)
                .or(() -> valueOf(table, URL_KEY).map(Url::new));
    }

    static Optional<Url> urlOf(HiveTable table) {
        return of(table).filter(Url.class::isInstance).map(Url.class::cast);
    }

    static Optional<String> valueOf(HiveTable table, String key) {
        return table.property(key).filter(value -> !value.equals("none"));
    }
}
