package io.hmsguard.schema;

import io.hmsguard.metastore.HiveTable;
import io.hmsguard.warehouse.Location;
import java.util.Optional;
import java.util.function.Function;

/** Where an Avro table takes its schema from, other than its columns. */
public sealed interface SchemaSource {
    String SERDE = "org.apache.hadoop.hive.serde2.avro.AvroSerDe";
    String URL_KEY = "avro.schema.url";
    String LITERAL_KEY = "avro.schema.literal";

    /** For people and logs. */
    String describe();

    /** The schema's own text. */
    record SchemaLiteral(String text) implements SchemaSource {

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

    /** By Hive's precedence, which Spark and Trino share. Empty for a table that is not Avro, or has only columns. A literal that the guard inlined, and that came to be stored, does not count. */
    static Optional<SchemaSource> of(HiveTable table) {
        return table.serde().equals(SERDE)
                ? in(InlinedSchemaRemover.withoutInlined(table)::property)
                : Optional.empty();
    }

    /** By Impala's precedence, in which the SerDe's parameters come first. */
    static Optional<SchemaSource> forImpala(HiveTable table) {
        HiveTable clean = InlinedSchemaRemover.withoutInlined(table);
        return in(clean::serdeParameter).or(() -> in(clean::parameter));
    }

    /** What one set of parameters names. */
    static Optional<SchemaSource> in(Function<String, Optional<String>> parameters) {
        Function<String, Optional<String>> set = key -> parameters.apply(key).filter(value -> !value.equals("none"));
        return set.apply(LITERAL_KEY)
                .<SchemaSource>map(SchemaLiteral::new)
                .or(() -> set.apply(URL_KEY).map(Url::new));
    }

    static Optional<Url> urlOf(HiveTable table) {
        return of(table).filter(Url.class::isInstance).map(Url.class::cast);
    }

    static Optional<String> valueOf(HiveTable table, String key) {
        return table.property(key).filter(value -> !value.equals("none"));
    }
}
