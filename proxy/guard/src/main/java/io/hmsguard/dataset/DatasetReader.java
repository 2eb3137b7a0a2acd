package io.hmsguard.dataset;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlDocument;
import io.hmsguard.config.YamlSection;
import io.hmsguard.files.FailureText;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.schema.InvalidSchemaException;
import io.hmsguard.warehouse.Location;
import io.hmsguard.warehouse.PathTemplate;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a dataset file, and the schema file that it names. */
public final class DatasetReader {
    private static final List<String> CLASS_KEYS = List.of("serde", "input-format", "output-format");

    /** These properties decide who owns the files and how they are read, or are rewritten by the metastore. */
    private static final Pattern RESERVED_PROPERTY = Pattern.compile(
            "(?i)external|external\\.table\\.purge|auto\\.purge|transactional(_properties)?|table_type|storage_handler"
                    + "|avro\\.schema\\.(url|literal)|field\\.delim|transient_lastDdlTime|hms-guard\\..*");

    private final Path file;
    private final YamlSection root;

    private DatasetReader(Path file, YamlSection root) {
        this.file = file;
        this.root = root;
    }

    public static Dataset read(ConfigFile file) throws ConfigException {
        YamlDocument document = new YamlDocument(file, value -> value);
        Optional<Dataset> dataset = new DatasetReader(file.path(), document.root()).dataset();
        document.check();
        return dataset.orElseThrow();
    }

    /** Returns empty only after a problem has been reported. */
    private Optional<Dataset> dataset() {
        Optional<TableName> table = required("table", DatasetReader::tableName, "name it like shop.purchases");
        Optional<Location> location =
                required("location", DatasetReader::folder, "name the folder that holds the files");
        Partitioning partitioning = partitioning();
        AvroSchema schema = root.optional("schema", name -> schema(name, partitioning.keys()))
                .orElse(null);
        List<Column> columns = columns(schema, partitioning.keys());
        Optional<StorageFormat> storage = storage(columns.size());
        Location schemaFolder = root.optional("schema-folder", text -> schemaFolder(text, location))
                .orElse(null);
        if (schemaFolder != null
                && !(root.has("schema")
                        && storage.map(it -> it.is(StorageFormat.Format.AVRO)).orElse(true))) {
            root.problem("schema-folder", "it is only for an Avro table with a schema file; remove it");
        }
        Map<String, String> properties = properties("properties");
        Dataset.Existing existing = root.value("existing", Values.oneOf(Dataset.Existing.class), Dataset.Existing.FAIL);
        if (table.isEmpty() || location.isEmpty() || storage.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Dataset(
                table.get(),
                location.get(),
                storage.get(),
                columns,
                schema,
                schemaFolder,
                partitioning,
                properties,
                existing));
    }

    private <T> Optional<T> required(String key, Function<String, T> parser, String remedy) {
        if (!root.has(key)) {
            root.problem(key, "missing; " + remedy);
        }
        return root.optional(key, parser);
    }

    private static TableName tableName(String text) {
        TableName name = TableName.parse(text.replace("`", ""));
        if (!Stream.of(name.catalog(), name.database(), name.table()).allMatch(part -> part.matches("\\w{1,128}"))) {
            throw new IllegalArgumentException(Values.quote(text)
                    + " is not a name that Hive takes; use up to 128 letters, digits and _ in each part");
        }
        return name;
    }

    /** The error does not quote the text, since it may hold a password. */
    private static Location folder(String text) {
        if (text.contains("${")) {
            throw new IllegalArgumentException("variables are not expanded in a dataset file; write the value");
        }
        return Location.parse(text)
                .filter(folder -> !folder.isHttp()
                        && !(folder.isLocal() && !folder.authority().isEmpty()))
                .orElseThrow(() -> new IllegalArgumentException(
                        "not a folder that engines can read; write an absolute path, or a URL with no password,"
                                + " like hdfs://prod/data/purchases or file:///data/purchases"));
    }

    private static Location schemaFolder(String text, Optional<Location> location) {
        Location folder = folder(text);
        if (location.filter(data -> data.equals(folder)
                        || folder.below(data)
                                .filter(path -> !path.startsWith("."))
                                .isPresent())
                .isPresent()) {
            throw new IllegalArgumentException(
                    "engines would take the schemas for data; name a folder outside the location, or one that starts with a dot");
        }
        return folder;
    }

    private AvroSchema schema(String name, List<Column> keys) {
        if (name.matches("(?s)\\w+://.*|\\{.*")) {
            throw new IllegalArgumentException("name a local .avsc file, which \"dataset apply\" then publishes");
        }
        Path path = file.resolveSibling(name);
        try (InputStream in = Files.newInputStream(path)) {
            AvroSchema schema = AvroSchema.parse(in.readNBytes(AvroSchema.MAX_BYTES + 1));
            schema.checkColumns(keys);
            return schema;
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + path + ": " + FailureText.describe(e), e);
        } catch (InvalidSchemaException e) {
            throw new IllegalArgumentException(path + " " + e.problem(), e);
        }
    }

    private List<Column> columns(@Nullable AvroSchema schema, List<Column> keys) {
        if (root.has("schema") == root.has("columns")) {
            root.problem(
                    "columns",
                    root.has("schema")
                            ? "the schema gives the columns already; keep one of the two"
                            : "missing; list them like \"id bigint, name string\", or name an Avro file under \"schema\"");
        }
        List<Column> listed = parseColumns("columns", joined("columns"));
        for (Column column : listed) {
            if (keys.stream().anyMatch(key -> key.name().equals(column.name()))) {
                root.problem(
                        "columns",
                        Values.quote(column.name()) + " is a partition key, which the folders give; remove it here");
            }
        }
        return schema != null ? schema.columns() : listed;
    }

    /** YAML cuts {@code [price decimal(9,2)]} at the comma, so a list is read as one text. */
    private String joined(String key) {
        return String.join(", ", root.list(key, Function.identity()));
    }

    private List<Column> parseColumns(String key, String text) {
        try {
            return text.isEmpty() ? List.of() : ColumnList.parse(text);
        } catch (IllegalArgumentException e) {
            root.problem(key, String.valueOf(e.getMessage()));
            return List.of();
        }
    }

    private Partitioning partitioning() {
        String written = root.isEmptyList("partition-by") ? "" : joined("partition-by");
        PathTemplate template =
                root.optional("path-template", PathTemplate::new).orElse(null);
        if (written.isEmpty() || written.equalsIgnoreCase("none")) {
            if (template != null) {
                root.problem("path-template", "there are no partitions; set partition-by, or remove it");
            }
            return Partitioning.NONE;
        }
        Partitioning partitioning = written.equalsIgnoreCase("time")
                ? Partitioning.byTime(template)
                : Partitioning.by(parseColumns("partition-by", written), template);
        for (Column key : partitioning.keys()) {
            if (!key.name().matches("\\w+")
                    || key.type().contains("<")
                    || key.type().equals("binary")) {
                root.problem(
                        "partition-by",
                        Values.quote(key.name() + " " + key.type())
                                + " cannot name a folder; use letters, digits and _, and a type such as string, int or date");
            }
        }
        if (!partitioning.layouts().get(0).problem().isEmpty()) {
            root.problem(
                    "path-template",
                    "it must name exactly the partition keys: " + ColumnList.format(partitioning.keys()));
        }
        return partitioning;
    }

    private Optional<StorageFormat> storage(int columns) {
        Optional<StorageFormat.Format> format = root.optional("format", Values.oneOf(StorageFormat.Format.class));
        List<String> classes = CLASS_KEYS.stream()
                .flatMap(key -> root.optional(key, DatasetReader::className).stream())
                .toList();
        long named = CLASS_KEYS.stream().filter(root::has).count();
        if (root.has("format") ? named > 0 : named < CLASS_KEYS.size()) {
            root.problem(
                    "format",
                    "write either avro, parquet, orc or text here, or all of serde, input-format and output-format");
        }
        Map<String, String> serdeProperties = properties("serde-properties");
        root.verbatim("delimiter", DatasetReader::delimiter)
                .ifPresent(mark -> serdeProperties.put(StorageFormat.DELIMITER, mark));
        boolean isText = format.equals(Optional.of(StorageFormat.Format.TEXT));
        if (isText && columns > 1 && !root.has("delimiter")) {
            root.problem(
                    "delimiter",
                    "missing; write the character between a line's fields in quotes, like \",\" or \"\\t\"");
        } else if (format.isPresent() && !isText && root.has("delimiter")) {
            root.problem("delimiter", "it is only for text; remove it");
        }
        return classes.size() == CLASS_KEYS.size()
                ? Optional.of(new StorageFormat(classes.get(0), classes.get(1), classes.get(2), serdeProperties))
                : format.map(it -> it.with(serdeProperties));
    }

    private static String className(String text) {
        if (text.length() > 1000 || !text.matches("[\\w$]+(\\.[\\w$]+)+")) {
            throw new IllegalArgumentException(Values.quote(text) + " is not a class name; write it with its package");
        }
        return text;
    }

    /** Outside double quotes YAML leaves an escape as it is, so the usual ones are read here too. */
    private static String delimiter(String text) {
        String mark = text.equals("\\t") || text.equalsIgnoreCase("tab")
                ? "\t"
                : text.matches("\\\\(001|x01|u0001)") || text.equals("\0" + "01") ? "\1" : text;
        // Hive splits at one byte, and takes a digit for that byte's number.
        if (!mark.matches("[\\p{ASCII}&&[^\\d\\x00\\r\\n]]")) {
            throw new IllegalArgumentException(
                    "it must be one ASCII character in quotes, and no digit or line end, like \",\", \"|\" or \"\\t\"");
        }
        return mark;
    }

    private Map<String, String> properties(String key) {
        YamlSection section = root.section(key);
        Map<String, String> properties = new LinkedHashMap<>();
        for (String name : section.keys()) {
            section.verbatim(name, Function.identity()).ifPresent(value -> properties.put(name, value));
            if (!name.matches("[^,\\p{Cc}]{1,255}")) {
                section.problem(name, "a property's name takes up to 255 characters, and no comma");
            } else if (RESERVED_PROPERTY.matcher(name).matches()) {
                section.problem(
                        name,
                        name.equals(StorageFormat.DELIMITER)
                                ? "set it with the key \"delimiter\""
                                : "a dataset is a plain external table, and manages this property itself; remove it");
            }
        }
        return properties;
    }
}
