package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.hmsguard.metastore.Column;
import io.hmsguard.schema.SchemaEvolution.EarlierSchema;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A schema that Hive can make a table of. Two are equal if Avro writes them alike, docs and properties included. */
public final class AvroSchema {
    public static final int MAX_BYTES = SchemaJson.MAX_BYTES;

    private final ObjectNode tree;
    private final Schema avro;
    private final List<Column> columns;
    private final SchemaFlaws flaws;
    private final String fingerprint;
    private final String literal;

    private AvroSchema(ObjectNode tree) throws InvalidSchemaException {
        this.tree = InlineMark.unmarked(tree);
        this.avro = parseAvro(this.tree.toString());
        this.columns = HiveColumns.of(avro);
        this.flaws = new SchemaFlaws(avro, this.tree);
        this.fingerprint = SchemaJson.digest(avro.toString());
        this.literal = InlineMark.mark(this.tree);
    }

    public static AvroSchema parse(byte[] bytes) throws InvalidSchemaException {
        return new AvroSchema(SchemaJson.parse(bytes));
    }

    /** Parses the text of {@code avro.schema.literal}. */
    public static AvroSchema parse(String text) throws InvalidSchemaException {
        if (text.startsWith("\uFEFF")) {
            throw new InvalidSchemaException("starts with a byte-order mark, which engines take only in a file");
        }
        return parse(text.getBytes(UTF_8));
    }

    private static Schema parseAvro(String json) throws InvalidSchemaException {
        try {
            return new Schema.Parser().setValidateDefaults(false).parse(json);
        } catch (RuntimeException e) {
            // Avro's message goes on to quote the JSON, which may come from a file that the caller may not read.
            throw new InvalidSchemaException(
                    "is not valid Avro: " + String.valueOf(e.getMessage()).replaceFirst("(?s):? *[{\\[].*", ""));
        } catch (StackOverflowError e) {
            throw HiveColumns.tooDeep();
        }
    }

    /** Fails on every fault that Hive overlooks until a query meets it. */
    public void checkStrictly(List<Column> partitionKeys) throws InvalidSchemaException {
        checkAfter(List.of());
        checkColumns(partitionKeys);
    }

    /** Fails on a flaw in the schema, unless the table has that flaw now or is returning to a version that had it. */
    void checkAfter(List<EarlierSchema> versions) throws InvalidSchemaException {
        Set<String> faults = new LinkedHashSet<>(flaws.all());
        for (EarlierSchema version : versions) {
            if (version.equals(Iterables.getLast(versions)) || equals(version.schema())) {
                version.schema().flaws.all().forEach(faults::remove);
            }
        }
        if (!faults.isEmpty()) {
            throw new InvalidSchemaException(faults.iterator().next());
        }
    }

    /** Fails if two fields map to one column, or a field has the name of a partition key. */
    public void checkColumns(List<Column> partitionKeys) throws InvalidSchemaException {
        Set<String> names = new HashSet<>();
        for (Column column : columns) {
            if (!names.add(column.name())) {
                throw new InvalidSchemaException(SchemaFlaws.sameColumn(column.name()));
            }
        }
        for (Column key : partitionKeys) {
            if (names.contains(key.name().toLowerCase(Locale.ROOT))) {
                throw new InvalidSchemaException(
                        "has a field \"" + key.name() + "\", which is a partition key; rename or remove it");
            }
        }
    }

    /** Returns phrases that follow the words "the schema". */
    List<String> flaws() {
        return flaws.all();
    }

    Schema avro() {
        return avro;
    }

    /** Returns the schema's records, enums and fixed types. */
    List<Schema> namedTypes() {
        return flaws.namedTypes();
    }

    public List<Column> columns() {
        return columns;
    }

    public String json() {
        return tree.toString();
    }

    public String prettyJson() {
        return tree.toPrettyString() + "\n";
    }

    /** Returns the JSON to inline, with the mark by which the guard knows it when a client writes it back. */
    String literal() {
        return literal;
    }

    String fingerprint() {
        return fingerprint;
    }

    /** Returns a generous estimate of the schema's heap size in bytes. */
    int weight() {
        return 30 * literal.length()
                + columns.stream().mapToInt(column -> column.type().length()).sum();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AvroSchema schema && fingerprint.equals(schema.fingerprint);
    }

    @Override
    public int hashCode() {
        return fingerprint.hashCode();
    }
}
