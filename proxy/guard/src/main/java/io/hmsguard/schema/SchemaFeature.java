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
    private final SchemaCache cache;
    private final SchemaHistory history;
    private final TrackedTables tables;
    private final CallFilter.Factory filters;

    public SchemaFeature(
            Settings settings,
            Supplier<SchemaPolicy> policy,
            HadoopFileSystems hadoop,
            StateStore store,
            IncidentTracker incidents,
            Metrics metrics,
            InstantSource clock,
            Ticker ticker) {
        cache = new SchemaCache(policy, hadoop, metrics, clock, ticker);
        history = new SchemaHistory(store, policy, metrics, clock);
        tables = new TrackedTables(cache, history, ticker);
        CompatibilityGate gate = new CompatibilityGate(cache, history);
        ThrottledLog log = new ThrottledLog(SchemaFeature.class, ticker);
        filters = connection -> {
            SchemaChangeCheck check = new SchemaChangeCheck(policy, gate, incidents, metrics, connection);
            return List.of(
                    new InliningFilter(policy, settings.catalogUsers(), cache, tables, metrics, ticker, connection),
                    new GetFieldsFilter(cache, tables, ticker, connection),
                    new SchemaWriteFilter(policy, check, tables, metrics, ticker, log, connection));
        };
        // Only files that a table is known to use are counted, so that a mistyped URL or a dropped table raises no
        // alert.
        metrics.gauge(
                SchemaMetrics.SCHEMAS_FAILING,
                () -> tables.files()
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
        metrics.declare(SchemaMetrics.LITERALS, SchemaMetrics.LiteralAction.values());
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        return filters.open(connection);
    }

    /** Rechecks the cached files that are due. A background task calls it several times a second. */
    public void recheck() {
        cache.recheck();
    }

    /** Writes queued history changes to the store. A background task calls it several times a second. */
    public void flush() {
        try {
            history.flush();
        } catch (StoreException e) {
            // The changes stay queued, and the recorder of incidents reports the store's state.
        }
    }

    /** Caches the schema of a table that was read no earlier than that time on the ticker, whether or not anyone queries it. */
    public void track(HiveTable table, long readAt) {
        tables.track(table, readAt, "");
    }

    /** Returns the URL, a space and the cached schema's fingerprint, which is empty if the file was never readable. It never blocks. */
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
        cacheEntryOf(table).ifPresent(cache::readNow);
    }

    /** Returns the table's schema file if it is below the roots, without blocking. */
    public Optional<CachedSchema> cacheEntryOf(HiveTable table) {
        return cache.hasRoots() ? SchemaSource.urlOf(table).flatMap(cache::find) : Optional.empty();
    }

    public SchemaCache cache() {
        return cache;
    }

    /** Returns the cached file that the table was last seen to use. */
    public Optional<CachedSchema> fileOf(TableName table) {
        return tables.fileOf(table).flatMap(cache::peek);
    }

    /** Returns the tables that were last seen with an inlined schema stored in them. */
    public Set<TableName> withStoredLiteral() {
        return tables.withStoredLiteral();
    }

    @Override
    public void close() {
        cache.close();
    }
}
