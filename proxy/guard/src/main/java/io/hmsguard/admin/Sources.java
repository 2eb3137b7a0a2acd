package io.hmsguard.admin;

import io.hmsguard.freshness.FreshnessFeature;
import io.hmsguard.incident.IncidentRecorder;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.partition.TableInspector;
import io.hmsguard.policy.LivePolicy;
import io.hmsguard.relay.HealthCheck;
import io.hmsguard.schema.SchemaFeature;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateStore;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;

/** The parts of a guard that the admin port reports on. The obstacle is why the guard is not ready. */
public record Sources(
        Settings settings,
        LivePolicy policy,
        StateStore store,
        IncidentRecorder recorder,
        HealthCheck health,
        Supplier<Optional<String>> obstacle,
        TableInspector tables,
        SchemaFeature schemas,
        FreshnessFeature freshness,
        Metrics metrics,
        InstantSource clock) {}
