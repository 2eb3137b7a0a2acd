package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.collect.Streams;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.warehouse.Layout;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** A table under a freshness rule, and the jobs that watch its files. */
final class WatchedTable {
    /** A file may take this long from its last write until it is in place or is announced. */
    static final long GRACE_MILLIS = Duration.ofHours(1).toMillis();

    private static final Duration LONGEST_UPLOAD = Duration.ofDays(1);

    final TableName name;

    /** Files older than this were there before the guard watched, and are not rolls. */
    private final Instant since;

    final FileFindings findings;
    final RetryDelays unmatched;
    final RetryingTask reconciliation;
    final ReconcileSchedule schedule;
    final RetryingTask registration;
    final FolderTasks inside;

    /** The key is the server. */
    final Map<String, FolderTasks> outside = new ConcurrentHashMap<>();

    private final Ticker ticker;
    private @Nullable Long listsNoPartitionSince;

    /** This is true once the locations of all partitions have been read. */
    volatile boolean located;

    /** This is true once this guard has compared the folders with the partitions, so that its findings are whole. */
    volatile boolean reconciled;

    /** The count is from the last listing of names, and is 0 before the first. */
    volatile long partitionCount;

    /** This is the time of the last sweep that a reconciliation has followed. */
    volatile long reconciledSweep;

    volatile WatchedTableDefinition definition;
    volatile FreshnessPolicy.Rule rule;

    /** This is when the last whole sweep began, or 0 if none has ended. */
    volatile long sweptAt;

    /** This holds the URL and fingerprint of the schema that Impala was last told of. */
    volatile String schema;

    WatchedTable(
            TableName name,
            WatchedTableDefinition definition,
            FreshnessPolicy.Rule rule,
            WatchedTableRows.WatchedTableRow stored,
            ThrottledLog log,
            Ticker ticker) {
        this.name = name;
        this.definition = definition;
        this.rule = rule;
        this.since = stored.since();
        this.sweptAt = stored.sweptAt();
        this.schema = stored.schema();
        this.ticker = ticker;
        this.findings = new FileFindings(name, log);
        this.unmatched = new RetryDelays(ticker);
        this.reconciliation = new RetryingTask("Comparing folders and partitions of " + name, ticker);
        this.schedule = new ReconcileSchedule(ticker);
        this.registration = new RetryingTask("Finding partitions of " + name, ticker);
        this.inside = new FolderTasks(name, FolderPaths.INSIDE, sweptAt > 0, ticker);
    }

    WatchedTable withStoredPartitions(Handle handle) {
        located = WatchedTableRows.isLocated(handle, name);
        new PartitionTable(handle, name).servers().forEach(this::watchServer);
        return this;
    }

    /** Takes a newer definition of the same table. */
    void update(WatchedTableDefinition newDefinition, FreshnessPolicy.Rule newRule) {
        boolean otherRule = !rule.equals(newRule);
        definition = newDefinition;
        rule = newRule;
        if (otherRule) {
            hastenSweeps();
        }
    }

    /** Returns false once the table has been replaced by another of the same name. */
    boolean isStoredIn(Handle handle) {
        return WatchedTableRows.find(handle, name)
                .filter(row -> row.identity().equals(definition.identity()))
                .isPresent();
    }

    /** Watches the server of a newly stored partition, if that lies outside the table's location. */
    void alsoWatch(@Nullable String folder) {
        if (folder != null && FolderPaths.isOutside(folder)) {
            watchServer(FolderPaths.serverOf(folder));
        }
    }

    private void watchServer(String server) {
        findings.remove(FileFindings.NO_FOLDER);
        outside.computeIfAbsent(server, none -> new FolderTasks(name, server, false, ticker));
    }

    Stream<FolderTasks> folderJobs() {
        return Stream.concat(Stream.of(inside), outside.values().stream());
    }

    void hastenSweeps() {
        folderJobs().forEach(jobs -> jobs.sweep.hasten());
    }

    /** Returns whether to trust a listing of partitions. An empty one is trusted only after it has lasted a while. */
    synchronized boolean believesListing(boolean isEmpty) {
        long now = ticker.read();
        listsNoPartitionSince = isEmpty ? Objects.requireNonNullElse(listsNoPartitionSince, now) : null;
        return listsNoPartitionSince == null || now - listsNoPartitionSince >= MissingTables.DOUBTED_FOR.toNanos();
    }

    /** Returns nothing if the table's files are not watched. */
    Optional<Location> root() {
        WatchedTableDefinition current = definition;
        return rule.watch() != FreshnessPolicy.Watch.NONE && current.isPlainFiles()
                ? Optional.ofNullable(current.location())
                : Optional.empty();
    }

    static Map<TableName, Location> rootsOf(Collection<WatchedTable> tables) {
        Map<TableName, Location> roots = new HashMap<>();
        tables.forEach(table -> table.root().ifPresent(root -> roots.put(table.name, root)));
        return roots;
    }

    /**
     * Returns the time before which files in an unseen folder are not rolls: they are old, or were moved there. A store
     * gives whole seconds, and dates an upload in parts by its start, which may be long before it can be seen.
     */
    long newSince(boolean onObjectStore) {
        return onObjectStore
                ? Math.max(since.truncatedTo(ChronoUnit.SECONDS).toEpochMilli(), sweptAt - LONGEST_UPLOAD.toMillis())
                : Math.max(since.toEpochMilli(), sweptAt - GRACE_MILLIS);
    }

    Layout layout() {
        return new Layout(definition.table().keys(), rule.template());
    }

    FolderPaths paths(Location root) {
        return new FolderPaths(root, layout());
    }

    List<String> problems() {
        return Streams.concat(
                        Stream.of(layout().problem()),
                        folderJobs().flatMap(FolderTasks::problems),
                        Stream.of(reconciliation, registration).map(RetryingTask::problem),
                        unmatched.problems().limit(3))
                .filter(problem -> !problem.isEmpty())
                .toList();
    }
}
