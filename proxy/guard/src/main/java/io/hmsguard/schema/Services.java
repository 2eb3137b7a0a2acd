package io.hmsguard.schema;

import com.google.common.base.Ticker;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import java.util.Set;
import java.util.function.Supplier;

/** What the interceptors of all connections share. */
record Services(
        Supplier<SchemaPolicy> policy,
        Set<String> catalogUsers,
        SchemaCache cache,
        SchemaHistory history,
        TrackedTables tables,
        CompatibilityGate gate,
        IncidentTracker incidents,
        Metrics metrics,
        Ticker ticker,
        ThrottledLog log) {
    /** What became of a literal of the guard's. */
    enum Literal {
        INLINED,
        STRIPPED,
        /** It was found stored, and left out of a reply. */
        IGNORED
    }

    boolean hasRoots() {
        return !policy.get().roots().isEmpty();
    }
}
