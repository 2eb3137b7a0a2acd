package io.hmsguard.sandbox.trino;

import static io.trino.testing.TestingSession.testSessionBuilder;
import static java.util.stream.Collectors.joining;

import io.hmsguard.sandbox.child.SqlPrompt;
import io.trino.filesystem.cache.CachingHostAddressProvider;
import io.trino.filesystem.cache.DefaultCachingHostAddressProvider;
import io.trino.plugin.hive.HiveConnectorFactory;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.testing.StandaloneQueryRunner;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Trino with its Hive connector, on default settings, against the metastore URI given. CREATE CATALOG adds Iceberg. */
public final class TrinoPrompt {
    private TrinoPrompt() {}

    public static void main(String[] args) throws IOException {
        StandaloneQueryRunner trino = new StandaloneQueryRunner(
                testSessionBuilder().setCatalog("hive").setSchema("default").build());
        trino.installPlugin(new Plugin() {
            @Override
            public Iterable<ConnectorFactory> getConnectorFactories() {
                return List.of(new HiveOnLocalFiles(), new IcebergOnLocalFiles());
            }

            @Override
            public Set<Class<?>> getFunctions() {
                return new IcebergPlugin().getFunctions();
            }
        });
        trino.createCatalog(
                "hive",
                "hive",
                Map.of(
                        "hive.metastore.uri", args[0],
                        "hive.non-managed-table-writes-enabled", "true",
                        "hive.security", "allow-all"));
        SqlPrompt.serve(sql -> trino.execute(sql).getMaterializedRows().stream()
                .map(row -> row.getFields().stream().map(String::valueOf).collect(joining("\t")))
                .toList());
    }

    private static final class HiveOnLocalFiles implements ConnectorFactory {
        @Override
        public String getName() {
            return "hive";
        }

        @Override
        public Connector create(String name, Map<String, String> config, ConnectorContext context) {
            return HiveConnectorFactory.createConnector(
                    name,
                    config,
                    context,
                    binder -> binder.bind(CachingHostAddressProvider.class).to(DefaultCachingHostAddressProvider.class),
                    Optional.empty(),
                    Optional.of(user -> new FileSchemeFileSystem()));
        }
    }
}
