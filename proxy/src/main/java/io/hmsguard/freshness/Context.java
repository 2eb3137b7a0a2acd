package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.config.FreshnessPolicy;
import io.hmsguard.files.Hadoop;
import io.hmsguard.metastore.Catalogue;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.relay.Dialer;
import io.hmsguard.schema.SchemaGuard;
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
        Outbox outbox,
        Dialer dialer,
        Hadoop hadoop,
        SchemaGuard schemas,
        Metrics metrics,
        ThrottledLog log,
        InstantSource clock,
        Ticker ticker) {
    private static final Duration METASTORE_TIMEOUT = Duration.ofMinutes(2);

    /** Work for the metastore. */
    interface Errand {
        void run(Catalogue catalogue) throws IOException;
    }

    Context on(Store other) {
        return new Context(policy, other, outbox, dialer, hadoop, schemas, metrics, log, clock, ticker);
    }

    /** On a connection of the guard's own, as its own user. Nothing on it passes the interceptors. */
    void withMetastore(Errand errand) throws IOException {
        dialer.withOwnConnection(METASTORE_TIMEOUT, metastore -> {
            metastore.setUser(HadoopSite.userName());
            errand.run(new Catalogue(metastore));
            return metastore;
        });
    }
}
