package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.schema.SchemaFeature;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Supplier;

/** What the parts of this feature share. */
record Context(
        Supplier<FreshnessPolicy> policy,
        Store store,
        RefreshQueue outbox,
        UpstreamConnector connector,
        HadoopFileSystems hadoop,
        SchemaFeature schemas,
        Metrics metrics,
        ThrottledLog log,
        InstantSource clock,
        Ticker ticker) {
    private static final Duration METASTORE_TIMEOUT = Duration.ofMinutes(2);

    /** Work for the metastore. */
    interface Errand {
        void run(CatalogClient catalogClient) throws IOException;
    }

    Context on(Store other) {
        return new Context(policy, other, outbox, connector, hadoop, schemas, metrics, log, clock, ticker);
    }

    /** On a connection of the guard's own, as its own user. Nothing on it passes the interceptors. */
    void withMetastore(Errand errand) throws IOException {
        connector.withOwnConnection(METASTORE_TIMEOUT, metastore -> {
            metastore.setUser(HadoopSite.userName());
            errand.run(new CatalogClient(metastore));
            return metastore;
        });
    }
}
