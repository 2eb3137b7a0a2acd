package io.hmsguard.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.hmsguard.cli.ConfigKind;
import io.hmsguard.cli.Features;
import io.hmsguard.dataset.DatasetReader;
import io.hmsguard.sandbox.Checkout;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.testing.Schemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.Yaml;

/** Every example and every YAML block in the docs loads, and the JSON Schemas agree with the readers. */
class ExamplesTest {
    private static final Pattern YAML_BLOCK = Pattern.compile("(?s)```yaml\n(.*?)```");
    private static final JsonMapper JSON = new JsonMapper();

    @TempDir
    static Path besideASchema;

    @BeforeAll
    static void writeTheSchemasThatExamplesName() throws IOException {
        Files.writeString(besideASchema.resolve("purchase.avsc"), Schemas.V1);
        Files.writeString(besideASchema.resolve("click.avsc"), Schemas.V1);
    }

    static List<Named<ConfigFile>> examples() throws IOException {
        List<Named<ConfigFile>> examples = new ArrayList<>();
        for (String place : List.of("README.md", "docs", "policies")) {
            try (Stream<Path> files = Files.walk(Checkout.root().resolve(place))) {
                for (Path file : files.filter(path -> path.toString().matches(".*\\.(md|yaml)"))
                        .toList()) {
                    String text = Files.readString(file);
                    (file.toString().endsWith(".md")
                                    ? YAML_BLOCK.matcher(text).results().map(block -> block.group(1))
                                    : Stream.of(text))
                            .forEach(yaml ->
                                    examples.add(Named.of(file.getFileName().toString(), new ConfigFile(file, yaml))));
                }
            }
        }
        assertThat(examples).hasSizeGreaterThan(4);
        return examples;
    }

    private static JsonNode schemaOf(String kind) throws IOException {
        return JSON.readTree(
                Checkout.root().resolve("policies/" + kind + ".schema.json").toFile());
    }

    private static Object load(String kind, ConfigFile file) throws ConfigException {
        return switch (kind) {
            case "policy" -> Features.POLICY_READER.read(file);
            case "dataset" -> DatasetReader.read(new ConfigFile(besideASchema.resolve("dataset.yaml"), file.text()));
            default -> new SettingsReader(Map.of()).read(file, SettingsReader.Flags.NONE);
        };
    }

    @ParameterizedTest
    @MethodSource("examples")
    void loadsAndFitsItsSchema(ConfigFile file) throws Exception {
        String kind = ConfigKind.of(file).name().toLowerCase(Locale.ROOT);
        Schema schema =
                SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(schemaOf(kind));

        load(kind, file);

        assertThat(schema.validate(JSON.<JsonNode>valueToTree(new Yaml().load(file.text()))))
                .isEmpty();
    }

    /** For a key like no other, the reader lists the valid ones. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            policy   | %s                        | /properties
            policy   | {partitions: %s}          | /properties/partitions/properties
            policy   | {partitions: {rules: %s}} | /definitions/partition-rule/properties
            policy   | {load: %s}                | /properties/load/properties
            policy   | {load: {rules: %s}}       | /definitions/load-rule/properties
            policy   | {cache: %s}               | /properties/cache/properties
            policy   | {cache: {rules: %s}}      | /definitions/cache-rule/properties
            policy   | {schemas: %s}             | /properties/schemas/properties
            policy   | {schemas: {rules: %s}}    | /definitions/schema-rule/properties
            policy   | {freshness: %s}           | /properties/freshness/properties
            policy   | {freshness: {rules: %s}}  | /definitions/freshness-rule/properties
            policy   | {writes: {rules: %s}}     | /definitions/write-rule/properties
            dataset  | %s                        | /properties
            settings | {notify: %s}              | /properties/notify/properties
            settings | {kerberos: %s}            | /properties/kerberos/properties
            settings | {tls: %s}                 | /definitions/tls/properties
            settings | {hadoop: %s}              | /properties/hadoop/properties
            settings | %s                        | /properties
            settings | {metastore: %s}           | /properties/metastore/properties
            settings | {admin: %s}               | /properties/admin/properties
            settings | {limits: %s}              | /properties/limits/properties
            settings | {incidents: %s}           | /properties/incidents/properties
            settings | {impala: %s}              | /properties/impala/properties
            """)
    void theSchemaHasExactlyTheReadersKeys(String kind, String nesting, String pointer) throws Exception {
        String message = catchThrowable(
                        () -> load(kind, new ConfigFile(Path.of("f"), nesting.formatted("{zzzzzzzzzzzzzzzzzzzz: 1}"))))
                .getMessage();
        String keys = message.lines()
                .filter(line -> line.contains("zzz"))
                .findFirst()
                .orElseThrow()
                .replaceFirst(".*, of ", "");

        assertThat(schemaOf(kind).at(pointer).fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder(keys.split(", ", -1));
    }
}
