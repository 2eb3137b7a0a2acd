package io.hmsguard.compat;

import io.hmsguard.feature.Feature;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import java.util.List;

/** The feature that lets old clients work with newer metastores. */
public final class CompatFeature implements Feature {
    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(new OldClientFilters(connection), new RemovedTableMethods());
    }
}
