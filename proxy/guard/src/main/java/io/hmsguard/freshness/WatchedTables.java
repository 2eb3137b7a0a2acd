package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Monitor;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableListing;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.schema.SchemaFeature;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * The tables under freshness rules, kept current from the metastore: at once for a write through the guard, and every
 * half minute for other writes. One task at a time changes the set, and a table is watched once it is read.
 */
final class WatchedTables {
    static final Duration INTERVAL = Duration.ofSeconds(30);

    private static final Duration PUSH_WAITS = Duration.ofSeconds(3);

    /** A table as it has just been read. */
    private record TableSnapshot(TableName name, WatchedTableDefinition definition, FreshnessPolicy.Rule rule) {}

    private final Supplier<FreshnessPolicy> policies;
    private final Store store;
    private final RefreshQueue queue;
    private final CatalogConnector metastore;
    private final HadoopFileSystems hadoop;
    private final SchemaFeature schemas;
    private final ThrottledLog log;
    private final InstantSource clock;
    private final Ticker ticker;
    private final Map<TableName, WatchedTable> tables = new ConcurrentHashMap<>();

    /** This maps tables written through a guard to the time. The refreshes for those writes are queued elsewhere. */
    private final Map<TableName, Instant> written = new ConcurrentHashMap<>();

    private final RetryingTask job;
    private final TableReadOrder order = new TableReadOrder();
    private final MissingTables missing;

    /** The monitor guards the roots, which are null after a change. */
    private final Monitor monitor = new Monitor();

    private @Nullable TableRoots roots;
    private volatile boolean listedOnce;
    private volatile FreshnessPolicy policy;
    private volatile Instant coveredSince;
    private volatile boolean listingWanted = true;
    private long listedAt;
    private Function<TableName, Instant> discoveredSince;

    WatchedTables(
            Supplier<FreshnessPolicy> policies,
            Store store,
            RefreshQueue queue,
            CatalogConnector metastore,
            HadoopFileSystems hadoop,
            SchemaFeature schemas,
            ThrottledLog log,
            InstantSource clock,
            Ticker ticker) {
        this.policies = policies;
        this.store = store;
        this.queue = queue;
        this.metastore = metastore;
        this.hadoop = hadoop;
        this.schemas = schemas;
        this.log = log;
        this.clock = clock;
        this.ticker = ticker;
        this.job = new RetryingTask("Reading the tables under freshness rules", ticker);
        this.missing = new MissingTables(queue, log, clock, ticker);
        this.policy = policies.get();
        this.coveredSince = clock.instant();
        this.discoveredSince = table -> coveredSince;
    }

    Collection<WatchedTable> all() {
        return tables.values();
    }

    Optional<WatchedTable> find(TableName name) {
        return Optional.ofNullable(tables.get(name));
    }

    String problem() {
        return job.problem();
    }

    /** Returns whether every table under a rule has been read once. */
    boolean isListed() {
        return listedOnce || policies.get().rules().isEmpty();
    }

    /**
     * Returns the work whose tables have been read, and has the other tables read first. Without a table's keys, a
     * change to one partition would refresh them all.
     */
    PendingWork readyIn(PendingWork backlog) {
        if (isListed() || !problem().isEmpty()) {
            order.prefer(Set.of());
            return backlog;
        }
        order.prefer(backlog.tablesAt(PendingWork.Stage.QUEUE));
        return new PendingWork(backlog.entries().stream()
                .filter(entry -> tables.containsKey(entry.table()))
                .toList());
    }

    /** Waits a moment for the tables that hold the paths, while tables are still read for the first time. */
    TableRoots rootsFor(List<Location> paths) {
        if (!isListed()) {
            paths.forEach(order::preferTablesOf);
        }
        monitor.enter();
        try {
            boolean unused = monitor.waitForUninterruptibly(
                    monitor.newGuard(() -> isListed()
                            || paths.stream()
                                    .noneMatch(
                                            path -> roots().noticesInside(path).isEmpty())),
                    PUSH_WAITS);
            return roots();
        } finally {
            monitor.leave();
        }
    }

    private TableRoots roots() {
        if (roots == null || roots.isComplete() != isListed()) {
            boolean complete = isListed();
            roots = new TableRoots(WatchedTable.rootsOf(all()), complete);
        }
        return roots;
    }

    private void rootsChanged() {
        monitor.enter();
        try {
            roots = null;
        } finally {
            monitor.leave();
        }
    }

    void reread(TableName table, Instant writtenAt) {
        written.putIfAbsent(table, writtenAt);
        job.hasten();
    }

    void tick(RetryingTask.TaskExecutor threads) {
        FreshnessPolicy current = policies.get();
        if (!current.equals(policy)) {
            coveredSince = current.coverage().equals(policy.coverage()) ? coveredSince : clock.instant();
            policy = current;
            listingWanted = true;
            job.hasten();
        }
        if (!current.rules().isEmpty()) {
            job.startIfDue(Duration.ofSeconds(1), threads, this::update);
        } else if (!tables.isEmpty()) {
            tables.clear();
            rootsChanged();
        }
    }

    private void update() throws IOException {
        boolean listing = listingWanted || ticker.read() - listedAt >= INTERVAL.toNanos();
        if (!listing && written.isEmpty() && missing.doubted().isEmpty()) {
            return;
        }
        listingWanted = false;
        try {
            metastore.run(catalogClient -> {
                readWritten(catalogClient);
                if (listing) {
                    list(catalogClient);
                } else {
                    read(catalogClient, new TableListing(catalogClient), missing.doubted());
                }
            });
        } catch (IOException e) {
            listingWanted |= listing;
            throw e;
        }
    }

    private void readWritten(CatalogClient catalogClient) throws IOException {
        for (Map.Entry<TableName, Instant> write : Map.copyOf(written).entrySet()) {
            written.remove(write.getKey());
            try {
                read(
                        catalogClient,
                        new TableListing(catalogClient),
                        List.of(write.getKey()),
                        name -> write.getValue(),
                        true);
            } catch (IOException e) {
                written.putIfAbsent(write.getKey(), write.getValue());
                throw e;
            }
        }
    }

    /** A table that is new to the guard is watched from the last listing that would have found it, also before a restart. */
    private void list(CatalogClient catalogClient) throws IOException {
        FreshnessPolicy listed = policy;
        Instant start = clock.instant();
        TableListingTimes discovery = store.update(handle -> TableListingTimes.begin(handle, listed, coveredSince));
        Set<TableName> stored = new LinkedHashSet<>(store.read(WatchedTableRows::names));
        discoveredSince = name -> discovery.since(stored.contains(name));

        Set<TableName> names = new LinkedHashSet<>(stored);
        names.addAll(tables.keySet());
        TableListing listing = new TableListing(catalogClient);
        for (String database : listing.databases()) {
            for (String table : listed.mayCover(database) ? tablesIn(database, listing) : Set.<String>of()) {
                names.add(new TableName(TableName.DEFAULT_CATALOG, database, table));
            }
        }
        names.removeIf(name -> listed.ruleFor(name).isEmpty() && !tables.containsKey(name));
        read(catalogClient, listing, names);
        store.write(handle -> {
            discovery.end(handle, start);
            missing.forgetOld(handle);
        });
        listedAt = ticker.read();
        listedOnce = true;
        rootsChanged();
    }

    private Set<String> tablesIn(String database, TableListing listing) throws IOException {
        try {
            return listing.tablesIn(database);
        } catch (MetastoreError e) {
            log.warn("Cannot find tables to keep fresh in " + database + ": " + e.getMessage());
            return Set.of();
        }
    }

    /** Reads the tables in batches, and written tables between the batches, so that those need not wait. */
    private void read(CatalogClient catalogClient, TableListing listing, Collection<TableName> names)
            throws IOException {
        order.begin(names);
        for (List<TableName> batch = order.next(); !batch.isEmpty(); batch = order.next()) {
            read(catalogClient, listing, batch, discoveredSince, false);
            readWritten(catalogClient);
        }
    }

    /** The folders of a table that is merely no longer under a rule stay stored, so a slip in the policy loses nothing. */
    private void read(
            CatalogClient catalogClient,
            TableListing listing,
            List<TableName> names,
            Function<TableName, Instant> since,
            boolean knownWrite)
            throws IOException {
        long askedAt = ticker.read();
        Map<TableName, HiveTable> together = names.size() > 1 ? catalogClient.tablesIfOffered(names) : Map.of();
        List<TableSnapshot> readings = new ArrayList<>();
        for (TableName name : names) {
            FreshnessPolicy.Rule rule = policy.ruleFor(name).orElse(null);
            HiveTable table = together.get(name);
            if (rule == null) {
                tables.remove(name);
                missing.noteFound(name);
                continue;
            } else if (table == null) {
                table = readAlone(catalogClient, listing, name, knownWrite).orElse(null);
            }
            if (table != null && (knownWrite || !written.containsKey(name))) {
                missing.noteFound(name);
                schemas.track(table, askedAt);
                readings.add(new TableSnapshot(name, WatchedTableDefinition.of(table, hadoop), rule));
            }
        }
        accept(readings, since, knownWrite);
        rootsChanged();
    }

    private Optional<HiveTable> readAlone(
            CatalogClient catalogClient, TableListing listing, TableName name, boolean knownWrite) throws IOException {
        Optional<HiveTable> table;
        try {
            table = catalogClient.table(name);
        } catch (MetastoreError e) {
            log.warn("Cannot keep " + name + " fresh, since the metastore does not describe it: " + e.getMessage());
            return Optional.empty();
        }
        if (table.isEmpty() && missing.isDropped(name, listing, knownWrite)) {
            store.write(handle -> missing.storeDropped(handle, name, knownWrite || written.containsKey(name)));
            tables.remove(name);
        }
        return table;
    }

    /** Stores the changes in one transaction, and only then applies them in memory. */
    private void accept(List<TableSnapshot> readings, Function<TableName, Instant> since, boolean knownWrite)
            throws StoreException {
        List<TableSnapshot> changed =
                readings.stream().filter(this::changesWhatIsStored).toList();
        Map<TableName, WatchedTable> begun = new HashMap<>();
        if (!changed.isEmpty()) {
            store.write(handle -> {
                for (TableSnapshot reading : changed) {
                    store(handle, reading, since.apply(reading.name), knownWrite)
                            .ifPresent(table -> begun.put(reading.name, table));
                }
            });
        }
        tables.putAll(begun);
        for (TableSnapshot reading : readings) {
            find(reading.name).ifPresent(table -> table.update(reading.definition, reading.rule));
        }
    }

    private boolean changesWhatIsStored(TableSnapshot reading) {
        WatchedTable known = tables.get(reading.name);
        return known == null
                || !continues(known, reading)
                || !known.definition.shape().equals(reading.definition.shape());
    }

    private static boolean continues(WatchedTable known, TableSnapshot reading) {
        return !resumes(known, reading) && known.definition.identity().equals(reading.definition.identity());
    }

    private static boolean resumes(WatchedTable known, TableSnapshot reading) {
        return known.rule.watch() == FreshnessPolicy.Watch.NONE && reading.rule.watch() != FreshnessPolicy.Watch.NONE;
    }

    /** Returns the table if it is to be watched anew. */
    private Optional<WatchedTable> store(Handle handle, TableSnapshot reading, Instant since, boolean knownWrite) {
        WatchedTable known = tables.get(reading.name);
        missing.storeFound(handle, reading.name, knownWrite);
        if (known != null && resumes(known, reading)) {
            WatchedTableRows.begin(handle, reading.name, reading.definition, clock.instant());
        }
        WatchedTableRows.WatchedTableRow row =
                new TableDefinitionChange(queue, reading.name, reading.definition, since, knownWrite).store(handle);
        return known != null && continues(known, reading)
                ? Optional.empty()
                : Optional.of(new WatchedTable(reading.name, reading.definition, reading.rule, row, log, ticker)
                        .withStoredPartitions(handle));
    }
}
