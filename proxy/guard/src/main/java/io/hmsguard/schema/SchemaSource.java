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

    /** Returns text that is safe to show and to log. */
    String describe();

    /** A schema whose text is stored in the table. */
    record SchemaLiteral(String text) implements SchemaSource {

        @Override
        public String describe() {
            return "a literal";
        }
    }

    /** A schema file, with its URL as the table spells it. */
    record Url(String text) implements SchemaSource {
        @Override
        public String describe() {
            return Location.parse(text).map(Location::toString).orElse("a URL that the guard does not read");
        }
    }

    /**
     * Follows the precedence of Hive, Spark and Trino, and ignores a stored literal that the guard inlined. Returns
     * empty for a table that is not Avro or has only columns.
     */
    static Optional<SchemaSource> of(HiveTable table) {
        return table.serde().equals(SERDE)
                ? in(InlinedSchemaRemover.withoutInlined(table)::property)
                : Optional.empty();
    }

    /** Follows Impala's precedence, in which the SerDe's parameters come first. */
    static Optional<SchemaSource> forImpala(HiveTable table) {
        HiveTable clean = InlinedSchemaRemover.withoutInlined(table);
        return in(clean::serdeParameter).or(() -> in(clean::parameter));
    }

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
