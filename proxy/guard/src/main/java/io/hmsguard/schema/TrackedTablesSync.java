package io.hmsguard.schema;

import com.google.common.base.Ticker;
import io.hmsguard.files.FailureText;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableListing;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.schema.SchemaTableRows.SchemaTableRow;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.store.ChangeCounter;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps {@link TrackedTables} true without waiting for clients: it stores them, takes them up again after a restart or
 * from the other guards, and asks the metastore about changes that bypassed the guard.
 */
final class TrackedTablesSync {
    private static final Duration LOAD_INTERVAL = Duration.ofSeconds(5);
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(30);
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(2);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_REREAD = 100;
    private static final ChangeCounter CHANGES = new ChangeCounter("schema tables");

    private final TrackedTables tables;
    private final SchemaCache cache;
    private final SchemaHistory history;
    private final StateStore store;
    private final UpstreamConnector connector;
    private final Ticker ticker;
    private final ThrottledLog log;

    /** The tables were loaded at this change count and under these roots. */
    private List<Object> loadedAsOf = List.of();

    private long loadedAt;
    private long checkedAt;
    private long lookedAt;

    /** A table that newly joins these is asked for at once, so that an overwrite is not noticed late. */
    private Set<TableName> changed = Set.of();

    TrackedTablesSync(
            TrackedTables tables,
            SchemaCache cache,
            SchemaHistory history,
            StateStore store,
            UpstreamConnector connector,
            Ticker ticker) {
        this.tables = tables;
        this.cache = cache;
        this.history = history;
        this.store = store;
        this.connector = connector;
        this.ticker = ticker;
        this.log = new ThrottledLog(TrackedTablesSync.class, ticker);
        this.checkedAt = ticker.read();
        this.lookedAt = checkedAt;
    }

    /** Stores what has changed, and loads what this guard has not seen itself. */
    synchronized void exchange() throws StoreException {
        long now = ticker.read();
        List<SchemaTableRow> unsaved = tables.takeUnsaved();
        try {
            save(unsaved);
        } catch (StoreException e) {
            tables.keepUnsaved(unsaved);
            throw e;
        }
        boolean due = !loadedAsOf.contains(cache.rootFolders())
                || (store.isShared() && now - loadedAt >= LOAD_INTERVAL.toNanos());
        if (due && cache.hasRoots()) {
            List<Object> asOf = List.of(store.read(CHANGES::read), cache.rootFolders());
            if (!asOf.equals(loadedAsOf)) {
                tables.restore(store.read(SchemaTableRows::all), now);
            }
            loadedAsOf = asOf;
            loadedAt = now;
        }
    }

    private void save(List<SchemaTableRow> rows) throws StoreException {
        if (!rows.isEmpty()) {
            store.write(handle -> {
                rows.forEach(row -> SchemaTableRows.save(handle, row));
                CHANGES.advance(handle);
            });
        }
    }

    /** Costs one listing for each database that has Avro tables, and one call for each table that looks wrong. */
    void checkMetastore() {
        long now = ticker.read();
        if (now - lookedAt < LOOK_INTERVAL.toNanos()) {
            return;
        }
        lookedAt = now;
        Set<TableName> changedBefore = changed;
        changed = tables.changedWhileUnconfirmed();
        if (now - checkedAt < CHECK_INTERVAL.toNanos() && changedBefore.containsAll(changed)) {
            return;
        }
        checkedAt = now;
        try {
            List<SchemaTableRow> rows = store.read(SchemaTableRows::all).stream()
                    .filter(row -> row.table().catalog().equals(TableName.DEFAULT_CATALOG))
                    .toList();
            if (!rows.isEmpty()) {
                connector.withOwnConnection(TIMEOUT, metastore -> {
                    metastore.setUser(HadoopSite.userName());
                    check(new CatalogClient(metastore), rows);
                    return rows;
                });
            }
        } catch (IOException e) {
            log.warn("Cannot check whether the Avro tables still exist: " + FailureText.describe(e));
        }
    }

    private void check(CatalogClient catalog, List<SchemaTableRow> rows) throws IOException {
        TableListing listing = new TableListing(catalog);
        Set<TableName> troubled = new HashSet<>(history.incompatible());
        troubled.addAll(tables.withFailingFile());
        troubled.addAll(changed);
        List<SchemaTableRow> shuffled = new ArrayList<>(rows);
        Collections.shuffle(shuffled); // Past the limit, every table still gets its turn.
        int reread = 0;
        for (SchemaTableRow row : shuffled) {
            try {
                boolean listed = listing.presenceOf(row.table()) == TableListing.Presence.LISTED;
                boolean suspect = listed ? row.dropped() || troubled.contains(row.table()) : !row.dropped();
                if (suspect && reread++ < MAX_REREAD) {
                    reread(catalog, row, listed);
                }
            } catch (MetastoreError e) {
                log.warn("Cannot check whether " + row.table() + " still exists: " + FailureText.describe(e));
            }
        }
    }

    /** A dropped table keeps its history, since a failing metastore also says "not found". */
    private void reread(CatalogClient catalog, SchemaTableRow row, boolean listed) throws IOException {
        long askedAt = ticker.read();
        Optional<HiveTable> table = catalog.table(row.table());
        if (table.isPresent()) {
            tables.track(table.get(), askedAt, "");
            if (row.dropped()) {
                tables.saveAgain(row.table());
            }
        } else if (!listed) {
            tables.foundDropped(row.table(), askedAt);
        }
    }
}
