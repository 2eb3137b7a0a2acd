package io.hmsguard.sandbox.trino;

import com.google.inject.multibindings.MapBinder;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.plugin.iceberg.IcebergConnectorFactory;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.Map;
import java.util.Optional;

/** Trino's Iceberg connector, able to open {@code file:} locations. */
final class IcebergOnLocalFiles implements ConnectorFactory {
    @Override
    public String getName() {
        return "iceberg";
    }

    @Override
    public Connector create(String name, Map<String, String> config, ConnectorContext context) {
        return IcebergConnectorFactory.createConnector(
                name,
                config,
                context,
                binder -> MapBinder.newMapBinder(binder, String.class, TrinoFileSystemFactory.class)
                        .addBinding("file")
                        .toInstance(user -> new FileSchemeFileSystem()),
                Optional.empty());
    }
}
