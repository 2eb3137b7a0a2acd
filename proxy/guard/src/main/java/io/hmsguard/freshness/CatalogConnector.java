package io.hmsguard.freshness;

import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.security.HadoopSite;
import java.io.IOException;
import java.time.Duration;

/** Opens the guard's own connections to the metastore, as its own user. Their calls pass no filter. */
record CatalogConnector(UpstreamConnector connector) {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** The calls to make on one connection. */
    interface CatalogCalls<T> {
        T make(CatalogClient catalogClient) throws IOException;
    }

    <T> T call(CatalogCalls<T> calls) throws IOException {
        return connector.withOwnConnection(TIMEOUT, metastore -> {
            metastore.setUser(HadoopSite.userName());
            return calls.make(new CatalogClient(metastore));
        });
    }

    /** Calls that return no result. */
    interface CatalogTask {
        void run(CatalogClient catalogClient) throws IOException;
    }

    void run(CatalogTask task) throws IOException {
        call(catalogClient -> {
            task.run(catalogClient);
            return true;
        });
    }
}
