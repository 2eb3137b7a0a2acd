package io.hmsguard.schema;

import com.google.common.base.Ticker;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The feature that caches schemas, inlines them, and guards their evolution. */
public final class SchemaFeature implements CallFilter.Factory, AutoCloseable {
    private final Services services;

    public SchemaFeature(
            Settings settings,
            Supplier<SchemaPolicy> policy,
            HadoopFileSystems hadoop,
            StateStore store,
            IncidentTracker incidents,
            Metrics metrics,
            InstantSource clock,
            Ticker ticker) {
        SchemaCache cache = new SchemaCache(policy, hadoop, metrics, clock, ticker);
        SchemaHistory history = new SchemaHistory(store, policy, metrics, clock);
        this.services = new Services(
                policy,
                settings.catalogUsers(),
                cache,
                history,
                new TrackedTables(cache, history, ticker),
                new CompatibilityGate(cache, history, ticker),
                incidents,
                metrics,
                ticker,
                new ThrottledLog(SchemaFeature.class, ticker));
        // Only what a table is known to use, so that a mistyped URL or a dropped table raises no alert.
        metrics.gauge(
                SchemaMetrics.SCHEMAS_FAILING,
                () -> services.tables()
                        .files()
                        .map(cache::peek)
                        .flatMap(Optional::stream)
                        .filter(file -> !file.state().problem().isEmpty())
                        .count());
        metrics.gauge(
                SchemaMetrics.SCHEMAS_INCOMPATIBLE,
                () -> history.incompatible().stream()
                        .map(this::fileOf)
                        .filter(Optional::isPresent)
                        .count());
        metrics.declare(SchemaMetrics.LITERALS, Services.Literal.values());
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(
                new InliningFilter(services, connection),
                new GetFieldsFilter(services, connection),
                new SchemaWriteFilter(services, connection));
    }

    /** Its owner calls it several times a second. */
    public void recheck() {
        services.cache().recheck();
    }

    /** The same. */
    public void flush() {
        try {
            services.history().flush();
        } catch (StoreException e) {
            // The changes stay queued, and the recorder of incidents reports the store's state.
        }
    }

    /** Caches the schema of a table that was read no earlier than that time on the ticker, whether or not anyone queries it. */
    public void track(HiveTable table, long readAt) {
        services.tables().saw(table, readAt, "");
    }

    /** The URL, a space and a fingerprint of what is cached, which is empty for a file that was never readable. Never blocks. */
    public Optional<String> cachedVersionOf(HiveTable table) {
        return cacheEntryOf(table)
                .flatMap(entry -> Optional.ofNullable(entry.state().schema())
                        .map(AvroSchema::fingerprint)
                        .or(() -> Optional.of("")
                                .filter(none -> !entry.state().problem().isEmpty()))
                        .map(print -> entry.location() + " " + print));
    }

    /** Brings the cache in line with the table's file. Blocks for a few seconds at most. */
    public void reread(HiveTable table) {
        cacheEntryOf(table).ifPresent(services.cache()::readNow);
    }

    /** The table's schema file, if it is below the roots. Never blocks. */
    public Optional<CachedSchema> cacheEntryOf(HiveTable table) {
        return services.hasRoots() ? SchemaSource.urlOf(table).flatMap(services.cache()::find) : Optional.empty();
    }

    public SchemaCache cache() {
        return services.cache();
    }

    /** The cached file that the table was last seen to use. */
    public Optional<CachedSchema> fileOf(TableName table) {
        return services.tables().fileOf(table).flatMap(services.cache()::peek);
    }

    /** The tables that were last seen with an inlined schema stored in them. */
    public Set<TableName> withStoredLiteral() {
        return services.tables().withStoredLiteral();
    }

    @Override
    public void close() {
        services.cache().close();
    }
}
