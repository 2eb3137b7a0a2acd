package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Uninterruptibles;
import io.hmsguard.config.FreshnessPolicy;
import io.hmsguard.metastore.Catalogue;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/**
 * The tables under freshness rules, kept current from the metastore: at once for a write that passes through the
 * guard, and every half minute for those that do not. One job at a time changes it.
 */
final class TableDirectory {
    static final Duration INTERVAL = Duration.ofSeconds(30);

    private static final String MARK = "discovery ";

    private final Context context;
    private final Map<TableName, WatchedTable> tables = new ConcurrentHashMap<>();

    /** Tables written through the guard, with the time. Whatever refresh such a write needs is seen to elsewhere. */
    private final Map<TableName, Instant> written = new ConcurrentHashMap<>();

    private final Job job;
    private final CountDownLatch firstListing = new CountDownLatch(1);
    private volatile FreshnessPolicy policy;
    private volatile Instant coveredSince;
    private volatile boolean listingWanted = true;
    private long listedAt;

    TableDirectory(Context context) {
        this.context = context;
        this.job = new Job("Reading the tables under freshness rules", context.ticker());
        this.policy = context.policy().get();
        this.coveredSince = context.clock().instant();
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

    boolean isListed() {
        return context.policy().get().rules().isEmpty() || firstListing.getCount() == 0;
    }

    /** Whether the tables are known, after waiting for that a moment. */
    boolean awaitListing() {
        return isListed() || Uninterruptibles.awaitUninterruptibly(firstListing, Duration.ofSeconds(3));
    }

    void reread(TableName table, Instant writtenAt) {
        written.putIfAbsent(table, writtenAt);
        job.hasten();
    }

    void tick(Job.Threads threads) {
        FreshnessPolicy current = context.policy().get();
        if (!current.equals(policy)) {
            coveredSince = current.coverage().equals(policy.coverage())
                    ? coveredSince
                    : context.clock().instant();
            policy = current;
            listingWanted = true;
            job.hasten();
        }
        if (current.rules().isEmpty()) {
            tables.clear();
        } else {
            job.startIfDue(Duration.ofSeconds(1), threads, this::update);
        }
    }

    private void update() throws IOException {
        boolean listing = listingWanted || context.ticker().read() - listedAt >= INTERVAL.toNanos();
        if (!listing && written.isEmpty()) {
            return;
        }
        listingWanted = false;
        try {
            context.withMetastore(catalogue -> {
                for (Map.Entry<TableName, Instant> write : Map.copyOf(written).entrySet()) {
                    written.remove(write.getKey());
                    try {
                        read(catalogue, write.getKey(), write.getValue(), true);
                    } catch (IOException e) {
                        written.putIfAbsent(write.getKey(), write.getValue());
                        throw e;
                    }
                }
                if (listing) {
                    list(catalogue);
                }
            });
        } catch (IOException e) {
            listingWanted |= listing;
            throw e;
        }
    }

    /** A table that is new to the guard is watched from the last listing that would have found it, also before a restart. */
    private void list(Catalogue catalogue) throws IOException {
        FreshnessPolicy listed = policy;
        Instant start = context.clock().instant();
        String mark = MARK + Hashing.sha256().hashString(listed.coverage(), UTF_8);
        Instant since = context.store()
                .read(handle -> WatchTable.mark(handle, mark))
                // The metastore gives times of creation in whole seconds.
                .map(millis -> Instant.ofEpochSecond(millis / 1000).minusMillis(1))
                .orElse(coveredSince);
        Set<TableName> names = new HashSet<>(tables.keySet());
        context.store().read(WatchTable::names).stream()
                .filter(name -> listed.ruleFor(name).isPresent())
                .forEach(names::add);
        for (String database : catalogue.databases()) {
            for (String table : listed.mayCover(database) ? tablesIn(database, catalogue) : List.<String>of()) {
                names.add(new TableName(TableName.DEFAULT_CATALOG, database, table));
            }
        }
        for (TableName name : names) {
            read(catalogue, name, since, false);
        }
        context.store().write(handle -> {
            WatchTable.clearMarks(handle, MARK);
            WatchTable.setMark(handle, mark, start.toEpochMilli());
        });
        listedAt = context.ticker().read();
        firstListing.countDown();
    }

    private List<String> tablesIn(String database, Catalogue catalogue) throws IOException {
        try {
            return catalogue.tables(database);
        } catch (MetastoreError e) {
            context.log().warn("Cannot find tables to keep fresh in " + database + ": " + e.getMessage());
            return List.of();
        }
    }

    /** The folders of a table that is merely no longer under a rule stay stored, so a slip in the policy loses nothing. */
    private void read(Catalogue catalogue, TableName name, Instant since, boolean knownWrite) throws IOException {
        FreshnessPolicy.Rule rule = policy.ruleFor(name).orElse(null);
        if (rule == null) {
            tables.remove(name);
            return;
        }
        long askedAt = context.ticker().read();
        HiveTable table;
        try {
            table = catalogue.table(name).orElse(null);
        } catch (MetastoreError e) {
            context.log()
                    .warn("Cannot keep " + name + " fresh, since the metastore does not describe it: "
                            + e.getMessage());
            return;
        }
        if (table == null) {
            tables.remove(name);
            context.store().write(handle -> {
                if (!knownWrite && WatchTable.find(handle, name).isPresent()) {
                    context.outbox()
                            .add(
                                    handle,
                                    Effect.on(name, Effect.Kind.EXISTENCE),
                                    context.clock().instant());
                }
                WatchTable.remove(handle, name);
            });
        } else if (knownWrite || !written.containsKey(name)) {
            context.schemas().track(table, askedAt);
            accept(name, Definition.of(table, context.hadoop()), rule, since, knownWrite);
        }
    }

    private void accept(
            TableName name, Definition definition, FreshnessPolicy.Rule rule, Instant since, boolean knownWrite)
            throws StoreException {
        WatchedTable known = tables.get(name);
        boolean resumed = known != null
                && known.rule.watch() == FreshnessPolicy.Watch.NONE
                && rule.watch() != FreshnessPolicy.Watch.NONE;
        if (resumed) {
            context.store()
                    .write(handle -> WatchTable.begin(
                            handle, name, definition, context.clock().instant()));
        }
        boolean sameTable =
                known != null && !resumed && known.definition.identity().equals(definition.identity());
        if (known == null || !sameTable || !known.definition.shape().equals(definition.shape())) {
            WatchTable.Row row =
                    context.store().update(new Redefinition(context, name, definition, since, knownWrite)::store);
            if (!sameTable) {
                tables.put(name, new WatchedTable(name, definition, rule, row, context.log(), context.ticker()));
                return;
            }
        }
        if (known != null) {
            boolean otherRule = !known.rule.equals(rule);
            known.definition = definition;
            known.rule = rule;
            if (otherRule) {
                known.sweep.hasten();
            }
        }
    }
}
