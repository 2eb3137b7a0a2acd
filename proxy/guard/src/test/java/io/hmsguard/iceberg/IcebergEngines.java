package io.hmsguard.iceberg;

import static java.util.stream.Collectors.joining;

import io.hmsguard.sandbox.Checkout;
import io.hmsguard.sandbox.Engine;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** Starts engines with the settings of docs/iceberg.md, repeated for each of several catalogs. */
final class IcebergEngines {
    private static final String GUARDS = "thrift://guard-1:9084,thrift://guard-2:9084";

    private IcebergEngines() {}

    static Engine spark(int port, Map<String, String> urisByCatalog) throws IOException {
        Map<String, String> settings = new HashMap<>();
        for (var catalog : urisByCatalog.entrySet()) {
            documented("Spark", catalog.getValue())
                    .forEach((key, value) -> settings.put(key.replace(".lake", "." + catalog.getKey()), value));
        }
        return Engine.sparkWithIceberg(port, settings);
    }

    static void addCatalogs(Engine trino, Map<String, String> urisByCatalog) throws IOException {
        for (var catalog : urisByCatalog.entrySet()) {
            Map<String, String> settings = documented("Trino", catalog.getValue());
            String connector = settings.remove("connector.name");
            trino.rows("create catalog %s using %s with (%s)"
                    .formatted(
                            catalog.getKey(),
                            connector,
                            settings.entrySet().stream()
                                    .map(it -> "\"%s\" = '%s'".formatted(it.getKey(), it.getValue()))
                                    .collect(joining(", "))));
        }
    }

    private static Map<String, String> documented(String heading, String uris) throws IOException {
        String page = Files.readString(Checkout.root().resolve("docs/iceberg.md"));
        String block = page.substring(page.indexOf("## " + heading)).split("```(properties)?", -1)[1];
        Properties properties = new Properties();
        properties.load(new StringReader(block.replace(GUARDS, uris)));
        Map<String, String> settings = new HashMap<>();
        properties.stringPropertyNames().forEach(key -> settings.put(key, properties.getProperty(key)));
        return settings;
    }
}
