package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import io.hmsguard.files.FileThreads;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.files.S3Listings;
import io.hmsguard.files.WorkerPool;
import io.hmsguard.freshness.FolderNotices.Notice;
import io.hmsguard.freshness.FolderScan.ScanKind;
import io.hmsguard.freshness.FreshnessPolicy.Watch;
import io.hmsguard.freshness.WrittenPartitions.WrittenPartition;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.store.Store;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Starts the tasks that watch files. Sweeps and reconciliations are slow, so they have threads of their own. */
final class FileWatch implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final int NOTICES_AT_ONCE = 500;

    /** A store bills each look at a reported folder, so it gets one in this many polls, however many there are. */
    private static final int POLLS_PER_STORE_RECHECK = 6;

    private final Store store;
    private final RefreshQueue queue;
    private final CatalogConnector metastore;
    private final HadoopFileSystems hadoop;
    private final Metrics metrics;
    private final ThrottledLog log;
    private final InstantSource clock;
    private final Ticker ticker;
    private final FileThreads scans = new FileThreads("scan");
    private final FileThreads sweeps = new FileThreads("sweep");
    private final FileThreads registrations = new FileThreads("register");
    private final FileThreads edits = new FileThreads("inotify");

    /** Only two tables are reconciled at a time, since that makes the metastore load partitions. */
    private final WorkerPool reconcileThreads = new WorkerPool("reconcile", 2);

    private final WorkerPool writesThread = new WorkerPool("written-partitions", 1);
    private final RetryingTask writes;
    private final RetryDelays failedRereads;
    private final Map<String, HdfsEditStream> streams = new ConcurrentHashMap<>();
    private final Map<String, BucketOutage> outages = new ConcurrentHashMap<>();

    FileWatch(
            Store store,
            RefreshQueue queue,
            CatalogConnector metastore,
            HadoopFileSystems hadoop,
            Metrics metrics,
            ThrottledLog log,
            InstantSource clock,
            Ticker ticker) {
        this.store = store;
        this.queue = queue;
        this.metastore = metastore;
        this.hadoop = hadoop;
        this.metrics = metrics;
        this.log = log;
        this.clock = clock;
        this.ticker = ticker;
        this.failedRereads = new RetryDelays(ticker);
        this.writes = new RetryingTask("Reading the partitions that were written", ticker);
    }

    void tick(Collection<WatchedTable> tables, boolean allListed, PendingWork backlog) {
        Set<TableName> noticed = backlog.tablesAt(PendingWork.Stage.NOTICES);
        Set<TableName> changed = backlog.tablesAt(PendingWork.Stage.FOLDERS);
        Map<String, List<WatchedTable>> followed = new HashMap<>();
        for (WatchedTable table : tables) {
            table.root().ifPresent(root -> {
                matchPartitions(table, root, changed.contains(table.name));
                table.folderJobs()
                        .filter(jobs -> jobs.isInside() || table.located)
                        .forEach(jobs -> {
                            Location top = jobs.top(root);
                            watch(table, jobs, top, noticed.contains(table.name));
                            if (table.rule.watch() == Watch.INOTIFY) {
                                streams.computeIfAbsent(
                                        top.server(),
                                        server -> new HdfsEditStream(store, hadoop, log, clock, ticker, top));
                                followed.computeIfAbsent(top.server(), server -> new ArrayList<>())
                                        .add(table);
                            }
                        });
            });
        }
        streams.keySet().retainAll(followed.keySet());
        streams.forEach((server, stream) -> stream.job.startIfDue(
                PAUSE,
                work -> edits.submit(stream.server(), work),
                () -> stream.catchUp(followed.getOrDefault(server, List.of()))));
        writes.startIfDue(PAUSE, writesThread::submit, () -> readWrittenPartitions(tables, allListed));
    }

    private void matchPartitions(WatchedTable table, Location root, boolean changed) {
        if (table.inside.swept) {
            table.reconciliation.startIfDue(
                    table.schedule.pause(table.partitionCount, !table.outside.isEmpty()),
                    reconcileThreads::submit,
                    () -> reconcile(table, table.paths(root)));
        }
        if (changed) {
            table.registration.startIfDue(
                    PAUSE, work -> registrations.submit(root, work), () -> refreshFolders(table, table.paths(root)));
        }
    }

    private void reconcile(WatchedTable table, FolderPaths paths) throws IOException {
        new PartitionReconciler(store, metastore, clock, table, paths).run(catalog -> newSync(table, paths, catalog));
    }

    private void refreshFolders(WatchedTable table, FolderPaths paths) throws IOException {
        List<FolderState> due = FolderRefresher.due(store, table, paths);
        if (!due.isEmpty()) {
            metastore.run(catalog ->
                    new FolderRefresher(store, queue, metrics, log, newSync(table, paths, catalog)).settleAll(due));
        }
    }

    private PartitionLocationSync newSync(WatchedTable table, FolderPaths paths, CatalogClient catalog) {
        return new PartitionLocationSync(store, queue, hadoop, log, clock, table, paths, catalog);
    }

    private FolderScan newScan(WatchedTable table, FolderTasks jobs, Location top, ScanKind purpose)
            throws IOException {
        FolderReader reader = new FolderReader(hadoop.fileSystem(top), top, table);
        return new FolderScan(store, queue, metrics, clock, table, jobs, reader, purpose);
    }

    private void watch(WatchedTable table, FolderTasks jobs, Location top, boolean noticed) {
        RetryingTask.TaskExecutor threads = work -> scans.submit(top, work);
        BucketOutage outage = top.isObjectStore()
                ? outages.computeIfAbsent(top.server(), bucket -> new BucketOutage(bucket, ticker))
                : null;
        Duration pollInterval = FolderTasks.pollInterval(table.rule, top);
        jobs.sweep.startIfDue(
                jobs.sweepInterval(table.rule, top),
                work -> sweeps.submit(top, work),
                outage,
                () -> sweep(table, jobs, top));
        if (jobs.swept
                && (table.rule.watch() == Watch.POLL
                        || !streamProblem(table, top).isEmpty())) {
            jobs.poll.startIfDue(pollInterval, threads, outage, () -> poll(table, jobs, top));
        } else if (table.rule.watch() == Watch.PUSH
                && (jobs.mayHaveOpenFiles || !jobs.poll.problem().isEmpty())) {
            jobs.poll.startIfDue(pollInterval, threads, outage, () -> followOpenFiles(table, jobs, top));
        }
        if (noticed || !jobs.notices.problem().isEmpty()) {
            jobs.notices.startIfDue(PAUSE, threads, outage, () -> followNotices(table, jobs, top));
        }
        recheckFindings(table, jobs, top, outage);
    }

    private void poll(WatchedTable table, FolderTasks jobs, Location top) throws IOException {
        FolderScan scan = newScan(table, jobs, top, ScanKind.POLL);
        if (top.isObjectStore()) {
            jobs.storePolls.poll(store, scan, clock.instant());
        } else {
            scan.poll();
        }
    }

    /** Nothing announces that a reported file was deleted, and a poll does not reach old folders. */
    private void recheckFindings(WatchedTable table, FolderTasks jobs, Location top, @Nullable BucketOutage outage) {
        List<String> folders = table.findings.foldersToRecheck(jobs.server);
        if (!folders.isEmpty()) {
            Duration pollInterval = FolderTasks.pollInterval(table.rule, top);
            Duration perRequest = top.isObjectStore() ? pollInterval.multipliedBy(POLLS_PER_STORE_RECHECK) : PAUSE;
            jobs.recheck.startIfDue(
                    Comparators.max(
                            pollInterval, perRequest.multipliedBy(Math.max(folders.size(), jobs.recheckRequests))),
                    work -> sweeps.submit(top, work),
                    outage,
                    () -> jobs.recheckRequests = newScan(table, jobs, top, ScanKind.RECHECK)
                            .follow(folders.stream()
                                    .map(folder -> new Notice(table.name, folder, "", 0))
                                    .toList()));
        }
    }

    /** Returns why inotify fails for the table, which is then polled, or an empty string. */
    String streamProblem(WatchedTable table) {
        return table.root().stream()
                .flatMap(root -> table.folderJobs().map(jobs -> streamProblem(table, jobs.top(root))))
                .filter(problem -> !problem.isEmpty())
                .findFirst()
                .orElse("");
    }

    private String streamProblem(WatchedTable table, Location top) {
        HdfsEditStream stream = table.rule.watch() == Watch.INOTIFY ? streams.get(top.server()) : null;
        return stream == null ? "" : stream.job.problem();
    }

    private void sweep(WatchedTable table, FolderTasks jobs, Location top) throws IOException {
        long start = clock.millis();
        FolderScan scan = newScan(table, jobs, top, ScanKind.SWEEP);
        S3Listings s3 = jobs.isInside() ? scan.reader().s3().orElse(null) : null;
        jobs.sweepRequests = s3 == null ? scan.sweep() : new ObjectStoreSweep(scan, start).run(s3);
        if (jobs.isInside()) {
            store.write(handle -> WatchedTableRows.setSwept(handle, table.name, start));
            table.sweptAt = start;
            table.reconciliation.hasten();
        }
        jobs.swept = true;
    }

    private void followNotices(WatchedTable table, FolderTasks jobs, Location top) throws IOException {
        Instant readAt = clock.instant();
        List<Notice> notices = store.read(handle -> FolderNotices.of(handle, table.name, jobs.server, NOTICES_AT_ONCE));
        if (!notices.isEmpty()) {
            newScan(table, jobs, top, ScanKind.NOTICE).follow(notices);
            store.write(handle -> FolderNotices.done(handle, notices, readAt));
        }
    }

    /** Flume renames a file even if it could not close it, and the later close may never be announced. */
    private void followOpenFiles(WatchedTable table, FolderTasks jobs, Location top) throws IOException {
        jobs.mayHaveOpenFiles = false;
        List<Notice> open = store.read(handle -> new FolderTable(handle, table.name).withOpenFile(jobs.server)).stream()
                .map(folder -> new Notice(table.name, folder.path(), folder.inUse(), 0))
                .toList();
        if (!open.isEmpty()) {
            jobs.mayHaveOpenFiles = true;
            newScan(table, jobs, top, ScanKind.NOTICE).follow(open);
        }
    }

    /** A row is deleted only once it has been acted on. Until all tables are listed, the rows of unknown ones wait. */
    private void readWrittenPartitions(Collection<WatchedTable> tables, boolean allListed) throws IOException {
        Map<TableName, WatchedTable> byName = Maps.uniqueIndex(tables, table -> table.name);
        List<WrittenPartition> claimed = WrittenPartitions.claim(
                store,
                write ->
                        (allListed || byName.containsKey(write.table())) && !failedRereads.holdsBack(write.toString()));
        if (claimed.isEmpty()) {
            return;
        }
        List<WrittenPartition> done = new ArrayList<>();
        metastore.run(catalog -> {
            for (WrittenPartition write : claimed) {
                WatchedTable table = byName.get(write.table());
                if (table == null || reread(table, write, catalog)) {
                    done.add(write);
                }
            }
        });
        store.write(handle -> done.forEach(write -> write.delete(handle)));
    }

    /** Returns false if the partition must be read again later. */
    private boolean reread(WatchedTable table, WrittenPartition write, CatalogClient catalog) throws IOException {
        Location root = table.root().orElse(null);
        try {
            if (write.mayHaveMovedAny()) {
                table.schedule.askForLocations();
            } else if (root == null || write.partition().isEmpty()) {
                table.schedule.ask();
            } else {
                newSync(table, table.paths(root), catalog).reread(write.partition());
            }
            return true;
        } catch (MetastoreError e) {
            table.schedule.ask();
            failedRereads.add(write.toString(), "");
            return e.isObjection();
        }
    }

    @Override
    public void close() {
        List.of(scans, sweeps, registrations, edits).forEach(FileThreads::close);
        reconcileThreads.close();
        writesThread.close();
    }
}
