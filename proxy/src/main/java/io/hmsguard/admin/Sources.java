package io.hmsguard.admin;

import io.hmsguard.config.LivePolicy;
import io.hmsguard.config.Settings;
import io.hmsguard.freshness.Freshness;
import io.hmsguard.incident.Recorder;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.partition.TableInspector;
import io.hmsguard.relay.HealthCheck;
import io.hmsguard.schema.SchemaGuard;
import io.hmsguard.store.StateStore;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;

/** The parts of a guard that the admin port reports on. The obstacle is why the guard is not ready. */
public record Sources(
        Settings settings,
        LivePolicy policy,
        StateStore store,
        Recorder recorder,
        HealthCheck health,
        Supplier<Optional<String>> obstacle,
        TableInspector tables,
        SchemaGuard schemas,
        Freshness freshness,
        Metrics metrics,
        InstantSource clock) {}
