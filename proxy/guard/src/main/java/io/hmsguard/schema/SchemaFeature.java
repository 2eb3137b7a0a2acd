package io.hmsguard.schema;

import com.google.common.base.Ticker;
import gg.jte.Content;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Failure;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.IncidentAdvice;
import io.hmsguard.feature.Templates;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Location;
import io.javalin.config.RoutesConfig;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The feature that caches schemas, inlines them, and guards their evolution. */
public final class SchemaFeature implements Feature {
    private final Supplier<SchemaPolicy> policy;
    private final SchemaCache cache;
    private final SchemaHistory history;
    private final TrackedTables tables;
    private final TrackedTablesSync sync;
    private final CallFilter.Factory filters;
    private final SchemaPages pages;

    public SchemaFeature(
            Settings settings,
            Supplier<SchemaPolicy> policy,
            HadoopFileSystems hadoop,
            StateStore store,
            UpstreamConnector connector,
            IncidentTracker incidents,
            Metrics metrics,
            InstantSource clock,
            Ticker ticker) {
        this.policy = policy;
        history = new SchemaHistory(store, policy, metrics, clock);
        cache = new SchemaCache(policy, history, hadoop, metrics, clock, ticker);
        tables = new TrackedTables(cache, history, ticker);
        sync = new TrackedTablesSync(tables, cache, history, store, connector, ticker);
        pages = new SchemaPages(this, policy, store, metrics);
        CompatibilityGate gate = new CompatibilityGate(cache, history);
        ThrottledLog log = new ThrottledLog(SchemaFeature.class, ticker);
        filters = connection -> {
            SchemaChangeCheck check = new SchemaChangeCheck(policy, gate, incidents, metrics, connection);
            return List.of(
                    new InliningFilter(policy, settings.catalogUsers(), cache, tables, metrics, ticker, connection),
                    new GetFieldsFilter(cache, tables, ticker, connection),
                    new SchemaWriteFilter(policy, check, tables, metrics, ticker, log, connection));
        };
        // Only files that a table is known to use count, so that a mistyped URL or a dropped table raises no alert.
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

    @Override
    public void scheduleTasks(BackgroundTasks tasks) {
        tasks.repeat("schema-recheck", Duration.ofMillis(100), cache::recheck);
        tasks.repeat("schema-history", Duration.ofMillis(250), this::flushHistory);
        tasks.repeat("schema-tables", Duration.ofMillis(250), () -> {
            if (policy.get().isUsed()) {
                sync.checkMetastore();
            }
        });
    }

    @Override
    public void addRoutes(RoutesConfig routes, PageWriter writer) {
        pages.addTo(routes, writer);
    }

    @Override
    public List<NavigationLink> navigation() {
        return List.of(new NavigationLink("Schemas", "/schemas"));
    }

    @Override
    public Optional<Content> policyPanel(
            Policy policy, DashboardPeriod period, Map<String, TotalsTable.Totals> totalsByRule) {
        return Optional.of(policy.section(SchemaPolicy.class))
                .filter(SchemaPolicy::isUsed)
                .map(section -> Templates.fill(
                        "schema/rules", Map.of("policy", section, "period", period, "hits", totalsByRule)));
    }

    @Override
    public Optional<IncidentAdvice> adviceFor(IncidentDetails incident) {
        return SchemaPages.adviceFor(incident);
    }

    @Override
    public List<Failure> failures() {
        Stream<Failure> unreadable = tables.files()
                .map(cache::peek)
                .flatMap(Optional::stream)
                .map(file -> new Failure(
                        "Schema file " + file.location(), file.state().problem(), "/schemas"))
                .filter(failure -> !failure.reason().isEmpty());
        Stream<Failure> incompatible = history.incompatible().stream()
                .filter(table -> fileOf(table).isPresent())
                .map(table -> new Failure("The schema of " + table, "it changed incompatibly", "/schemas"));
        return Stream.concat(unreadable, incompatible).toList();
    }

    private void flushHistory() {
        try {
            history.flush();
            sync.exchange();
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

    SchemaCache cache() {
        return cache;
    }

    /** Returns the cached file that the table was last seen to use. */
    Optional<CachedSchema> fileOf(TableName table) {
        return tables.fileOf(table).flatMap(cache::peek);
    }

    Set<TableName> withFailingFile() {
        return tables.withFailingFile();
    }

    Set<Location> filesInUse() {
        return tables.files().collect(Collectors.toSet());
    }

    /** Returns the tables that were last seen with an inlined schema stored in them. */
    Set<TableName> withStoredLiteral() {
        return tables.withStoredLiteral();
    }

    @Override
    public void close() {
        flushHistory();
        cache.close();
    }
}
